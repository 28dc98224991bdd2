//! Rigs.

use glam::DVec3;
use stride_scene::notes::PartNote;
use stride_solver::spec::{
    Ball, Bone, Chain, ClipEdits, ClipSource, Import, LegOver, Name, Part, Rig, RigClip, Shape, Size, SquashBy,
};

use super::Lowering;
use super::actor::animate;
use super::mirror::{self, MirroredNames, sided};
use crate::check::{Block, NamedFile};
use crate::files;
use crate::report::Complaint;

impl Lowering<'_> {
    /// Nothing, if a bone or a clip of it may be lost, as that would be reported as unknown wherever it is named.
    pub(super) fn rig(&self, block: &Block, twins: &MirroredNames) -> Option<Rig> {
        self.sound_part_of_rig(block, twins).and_then(|(rig, is_whole)| is_whole.then_some(rig))
    }

    /// A rig less what is wrong in it, and whether that is all of it.
    pub(super) fn sound_part_of_rig(&self, block: &Block, twins: &MirroredNames) -> Option<(Rig, bool)> {
        let import = self.import(block);
        let (legs, parts): (Vec<&Block>, Vec<&Block>) = block
            .blocks
            .iter()
            .filter(|part| ["bone", "chain", "leg"].contains(&part.kind.keyword))
            .partition(|part| part.written("hip").is_some());
        let mut is_whole = !block.has_strays() && block.all("clip").all(|clip| clip.is_sound);
        let parts = sound(parts.into_iter().map(|part| self.part(part, twins)), &mut is_whole);
        self.distinct(block.all("leg").filter(|leg| leg.written("hip").is_some()));
        let legs = sound(legs.into_iter().map(|leg| leg_over(leg, twins)), &mut is_whole);
        let named =
            [("hips", PartNote::Hips), ("chest", PartNote::Chest), ("head", PartNote::Head), ("tail", PartNote::Tail)];
        let mut joints: Vec<_> = named.into_iter().filter_map(|(key, part)| Some((part, block.get(key)?))).collect();
        let arms = self.distinct(block.all("arm")).into_iter().map(|(_, arm)| arm_over(arm, twins));
        joints.extend(sound(arms, &mut is_whole).into_flattened());
        let clips = self.distinct(block.all("clip")).into_iter().map(|(_, clip)| self.clip(clip, twins));
        let clips = sound(clips, &mut is_whole);
        let ball = block.one("ball").map(|ball| {
            let origin = self.report.origin(ball.span);
            Ball {
                origin,
                radius: ball.get("radius"),
                squash_by: ball.get("squash_by").unwrap_or_default(),
                color: ball.get("color"),
            }
        });
        let rig = Rig {
            name: block.name.clone()?,
            import: import?,
            size: block.get("height").map(Size::Height).or(block.get("scale").map(Size::Scale)),
            forward: block.get("forward"),
            parts,
            legs,
            joints,
            clips,
            ball,
        };
        Some((rig, is_whole))
    }

    /// The file that a block is `from`, if it names one. Nothing, if that cannot be loaded.
    pub(super) fn import(&self, block: &Block) -> Option<Option<Import>> {
        let Some(file) = block.get::<NamedFile>("from") else { return block.written("from").is_none().then_some(None) };
        let scene = files::scene(&file, self.context, self.report)?;
        Some(Some(Import { origin: self.report.origin(file.span), scene }))
    }

    fn part(&self, block: &Block, twins: &MirroredNames) -> Option<Part> {
        let (name, parent, color) = (sided(block.name.clone()?, block), twins.parent(block), block.get("color"));
        let on_side = |point| mirror::point(point, block);
        if block.kind.keyword != "bone" {
            let through = block.get::<Vec<DVec3>>("through")?.into_iter().map(on_side).collect();
            let (is_leg, thickness) = (block.kind.keyword == "leg", block.get("thickness"));
            let stretch = is_leg.then(|| stretch(block)).flatten();
            return Some(Part::Chain(Chain { name, parent, through, thickness, color, is_leg, stretch }));
        }
        let shape = block.get("shape");
        if matches!(shape, Some(Shape::Capsule(_))) && block.lacks("to", self.report) {
            let fault =
                Complaint::new(block.written("shape")?, "a capsule runs from 'at' to 'to', and this bone has no 'to'");
            self.report.add(fault);
        }
        Some(Part::Bone(Bone {
            name,
            parent,
            at: on_side(block.get("at")?),
            to: block.get("to").map(on_side),
            shape,
            color,
        }))
    }

    fn clip(&self, block: &Block, twins: &MirroredNames) -> Option<RigClip> {
        let source = if block.written("length").or(block.written("animate")).is_some() {
            let animate = block.all("animate").filter_map(|block| animate(block, twins)).collect();
            ClipSource::Keyed { length: block.get("length"), animate }
        } else {
            ClipSource::Take { from: self.import(block)?, take: block.get("take"), range: block.get("range") }
        };
        let is = |key| block.get(key).unwrap_or(false);
        let edits = ClipEdits {
            trim: is("trim"),
            clean: is("clean"),
            mirror: is("mirror"),
            find_loop: is("find_loop"),
            close_loop: is("loop"),
            map: block.get("map").unwrap_or_default(),
            in_place: is("in_place"),
        };
        Some(RigClip { name: block.name.clone()?, source, edits })
    }
}

/// The values that there are. If one is missing, the whole that they belong to is not whole.
fn sound<T>(values: impl Iterator<Item = Option<T>>, is_whole: &mut bool) -> Vec<T> {
    values.inspect(|value| *is_whole &= value.is_some()).flatten().collect()
}

fn arm_over(block: &Block, twins: &MirroredNames) -> Option<[(PartNote, Name); 2]> {
    let bone = |key| block.get(key).map(|name| twins.bone(name, block));
    Some([(PartNote::Shoulder, bone("shoulder")?), (PartNote::Hand, bone("hand")?)])
}

fn leg_over(block: &Block, twins: &MirroredNames) -> Option<LegOver> {
    let bone = |key| block.get(key).map(|name| twins.bone(name, block));
    let name = sided(block.name.clone()?, block);
    Some(LegOver { name, hip: bone("hip")?, foot: bone("foot")?, toe: bone("toe"), stretch: stretch(block) })
}

fn stretch(leg: &Block) -> Option<(f64, SquashBy)> {
    leg.get("stretch").zip(leg.get("squash_by"))
}
