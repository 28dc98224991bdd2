//! What a word means: the reference's text for the language's own, and measurements for the user's.

use std::ops::Range;

use stride_scene::{Clip, Pose, Scene};
use stride_solver::spec::ClipSource;
use stride_solver::{BuiltRig, path_length};

use super::Draft;
use super::mention::{Mention, Sense};
use super::names::name_of;
use crate::check::Block;
use crate::lower::lower;
use crate::reference::{rule, value};
use crate::report::{Span, sentence};
use crate::schema::{BlockKind, Need, PropertySchema, Referent};

/// The most names that a hover spells out.
pub(super) const MOST_SHOWN: usize = 12;

/// What only the caller can measure.
pub struct Measurements<'a> {
    /// Words for how the body moves in a scene's only clip, if it goes anywhere.
    pub travel: &'a dyn Fn(&Scene) -> Option<String>,
    /// What this very text baked to, if it has been baked.
    pub baked: Option<&'a Scene>,
}

impl Draft<'_> {
    /// The word at an offset, and what there is to say of it in Markdown.
    pub fn hover(&self, at: usize, measurements: &Measurements) -> Option<(Range<usize>, String)> {
        let mention = self.mention_at(at)?;
        let text = match mention.sense {
            Sense::Keyword(kind) => {
                let times = self.step_times(mention.span, measurements.baked).map(|times| times + "\n\n");
                times.unwrap_or_default() + &block(kind)
            }
            Sense::Key(key) => format!("{}\n\n{}", property(key), key.help),
            Sense::Function(function) => format!("`{}`\n\n{}", function.signature(), function.help),
            Sense::Variable(declared) => self.quote_line(declared),
            Sense::Declaration(_) | Sense::Name(_) => self.name_facts(&mention, measurements)?,
            Sense::File => {
                let path = self.beside(mention.span, mention.literal.as_ref()?);
                // A `.stride` file would be baked.
                path.extension().filter(|ending| *ending != "stride")?;
                contents(&*self.context.load(&path).ok()?, [])
            }
        };
        Some((mention.span.start..mention.span.end, text))
    }

    fn quote_line(&self, span: Span) -> String {
        let source = self.report.source(span.source);
        let start = source.text[..span.start].rfind('\n').map_or(0, |end| end + 1);
        // Indented, so that nothing in it can end the quotation.
        format!("    {}", source.text[start..].lines().next().unwrap_or_default().trim())
    }

    fn name_facts(&self, mention: &Mention, measurements: &Measurements) -> Option<String> {
        let (readings, at) = (self.readings(mention), mention.span.start);
        let name = readings.first()?;
        let declaration = self.declarations(mention, name).into_iter().next();
        let keyword = match mention.sense {
            Sense::Name(Referent::Bone) => "bone",
            Sense::Name(Referent::Clip) => "clip",
            Sense::Name(Referent::Take) => "take",
            _ => declaration?.kind.keyword,
        };
        let facts = match keyword {
            "bone" => bone(&self.skeleton(self.rig_at(at)?)?, name),
            "clip" => {
                let mut rig = self.described(self.rig_at(at)?)?;
                rig.clips.retain(|clip| clip.name.text == *name);
                let is_keyed = rig.clips.iter().any(|clip| matches!(clip.source, ClipSource::Keyed { .. }));
                let rig = BuiltRig::of(&rig);
                Some(clip(rig.scene(), rig.clip(name)?, !is_keyed, measurements))
            }
            "take" => {
                let file = self.import_at(at)?;
                Some(clip(&file, file.clips.iter().position(|take| take.name == *name)?, true, measurements))
            }
            "rig" => declaration.and_then(|rig| Some(contents(self.skeleton(rig)?.scene(), rig.all("clip")))),
            "path" => self.path_facts(name),
            "scene" => {
                measurements.baked.and_then(|baked| baked.clips.iter().find(|clip| clip.name == *name)).map(length)
            }
            _ => None,
        };
        let others = (readings.len() > 1).then(|| format!(", the first of {}", readings.len()));
        let facts = facts.map(|facts| format!("\n\n{facts}"));
        Some(format!("{keyword} {}{}{}", code(name), others.unwrap_or_default(), facts.unwrap_or_default()))
    }

    fn path_facts(&self, name: &str) -> Option<String> {
        let spec = lower(self.document()?, &self.context, &self.report);
        Some(format!("{:.2} m long", path_length(spec.paths.iter().find(|path| path.name.text == name)?)?))
    }
}

fn block(kind: &BlockKind) -> String {
    let properties: String = kind.properties.iter().map(|key| format!("- {}\n", property(key))).collect();
    let inner: Vec<String> = kind.blocks.iter().map(|inner| code(inner.keyword)).collect();
    let holds = (!inner.is_empty()).then(|| format!("It holds {}.", sentence(inner, "and")));
    let notes: Vec<String> = holds.into_iter().chain(kind.rules.iter().map(rule)).collect();
    format!("`{} {{ ... }}`\n\n{}\n\n{properties}\n{}", kind.header(), kind.help, notes.join(" ")).trim_end().into()
}

fn property(property: &PropertySchema) -> String {
    let need = match property.need {
        Need::Required => " (required)".into(),
        Need::Optional => String::new(),
        Need::Default(text) => format!(" (`{text}` by default)"),
    };
    format!("`{}`: {}{need}", property.key, value(property.value))
}

/// The size and the clips of a rig or a file, with those that some blocks add.
fn contents<'b>(scene: &Scene, declared: impl IntoIterator<Item = &'b Block>) -> String {
    let mut clips: Vec<&str> = scene.clips.iter().map(|clip| clip.name.as_str()).collect();
    let added: Vec<&str> = declared.into_iter().map(name_of).filter(|name| !clips.contains(name)).collect();
    clips.extend(added);
    let more = clips.len().checked_sub(MOST_SHOWN).filter(|&more| more > 0).map(|more| format!("{more} more"));
    let clips = sentence(clips.into_iter().take(MOST_SHOWN).map(code).chain(more).collect(), "and");
    let height = scene.bounds(&Pose::rest(scene)).map(|bounds| format!("{:.2} m high. ", bounds.size().y));
    let bones = scene.nodes.iter().filter(|node| node.bone).count();
    format!("{}Bones: {bones}. Clips: {}.", height.unwrap_or_default(), if clips.is_empty() { "none" } else { &clips })
}

fn bone(rig: &BuiltRig, name: &str) -> Option<String> {
    let (scene, node) = (rig.scene(), rig.bone(name)?);
    let place = Pose::rest(scene).world(scene)[node.index()].translation;
    // Adding 0 turns a negative zero into a plain one.
    let [x, y, z] = place.to_array().map(|metres| (metres * 1000.0).round() / 1000.0 + 0.0);
    let parent = scene[node].parent.map(|parent| format!(", below {}", code(&scene[parent].name)));
    Some(format!("At `({x}, {y}, {z})m`{}", parent.unwrap_or_default()))
}

/// A clip that is keyed in text has no frames of its own.
fn clip(scene: &Scene, index: usize, has_frames: bool, measurements: &Measurements) -> String {
    let clip = &scene.clips[index];
    let travel = (measurements.travel)(&Scene { clips: vec![clip.clone()], ..scene.clone() });
    let length = if has_frames { length(clip) } else { format!("{:.2} s", clip.duration) };
    length + &travel.map(|travel| format!(", {travel}")).unwrap_or_default()
}

fn length(clip: &Clip) -> String {
    format!("{:.2} s at {} fps", clip.duration, (clip.frame_rate() * 100.0).round() / 100.0)
}

/// A name from a user's file, which must not be taken for Markdown.
pub(super) fn code(name: &str) -> String {
    format!("`{}`", name.replace(|c: char| c == '`' || c.is_control(), "\u{fffd}"))
}
