//! Position channels below the root. Most programs write where a joint is, but some write how far it is from its offset,
//! and such a skeleton would collapse.

use glam::DVec3;
use stride_host::{Diagnostic, ReadContext};

use crate::parse::{Column, Joint};

/// A bone that is never longer than this share of its offset has collapsed.
const COLLAPSED: f64 = 0.25;
/// Fewer than this may be meant, as a telescope's are.
const FEWEST: usize = 3;

/// A joint below the root that has an offset and position channels.
struct Slider {
    offset: DVec3,
    /// Each channel's place in a frame, and its axis.
    channels: Vec<(usize, usize)>,
}

/// Adds the offsets to the numbers of all the frames, if they lack them.
pub(crate) fn settle(joints: &[Joint], numbers: &mut [f64], context: &ReadContext) {
    let (sliders, columns) = (sliders(joints), joints.iter().map(|joint| joint.channels.len()).sum::<usize>().max(1));
    let is_guessed = context.option("positions").is_none() && most_collapse(&sliders, numbers, columns);
    if is_guessed {
        let message = "most bones would have no length, so their positions are added to their offsets";
        context.warn(Diagnostic::warning("guessed-positions", message).hint("state it with `-O bvh.positions=add`"));
    }
    if is_guessed || context.option("positions") == Some("add") {
        for frame in numbers.chunks_exact_mut(columns) {
            for Slider { offset, channels } in &sliders {
                channels.iter().for_each(|&(column, axis)| frame[column] += offset[axis]);
            }
        }
    }
}

fn sliders(joints: &[Joint]) -> Vec<Slider> {
    let (mut sliders, mut first) = (Vec::new(), 0);
    for joint in joints {
        let position = |(column, channel): (usize, &Column)| match *channel {
            Column::Position(axis) => Some((column, axis)),
            _ => None,
        };
        let channels: Vec<_> = (first..).zip(&joint.channels).filter_map(position).collect();
        if joint.parent.is_some() && joint.offset != DVec3::ZERO && !channels.is_empty() {
            sliders.push(Slider { offset: joint.offset, channels });
        }
        first += joint.channels.len();
    }
    sliders
}

fn most_collapse(sliders: &[Slider], numbers: &[f64], columns: usize) -> bool {
    let collapses = |Slider { offset, channels }: &&Slider| {
        numbers.chunks_exact(columns).all(|frame| {
            let mut place = *offset;
            channels.iter().for_each(|&(column, axis)| place[axis] = frame[column]);
            place.length() < COLLAPSED * offset.length()
        })
    };
    let collapsed = sliders.iter().filter(collapses).count();
    !numbers.is_empty() && collapsed >= FEWEST && 2 * collapsed > sliders.len()
}
