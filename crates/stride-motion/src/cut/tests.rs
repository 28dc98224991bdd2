use stride_scene::NodeId;
use stride_scene::notes::{ClipNotes, Footfall, TravelNote};

use super::*;

fn clip(interpolation: Interpolation, times: &[f32], values: &[f32]) -> Clip {
    let (node, property) = (NodeId::new(0), Property::Weights);
    let tracks = vec![Track { node, property, interpolation, times: times.into(), values: values.into() }];
    Clip { duration: 4.0, rate: Some(10.0), tracks, ..Clip::default() }
}

#[test]
fn every_kind_of_curve_is_the_same_between_the_cuts() {
    let times = [0.5, 1.0, 3.0];
    for whole in [
        clip(Interpolation::Step, &times, &[1.0, 5.0, 2.0]),
        clip(Interpolation::Linear, &times, &[1.0, 5.0, 2.0]),
        clip(Interpolation::Cubic, &times, &[0.0, 1.0, 3.0, -2.0, 5.0, 4.0, 1.0, 2.0, 0.0]),
    ] {
        for range in [0.75..2.0, 1.0..3.0, 0.0..4.0, 1.5..1.75, 3.5..4.0] {
            let cut = part(&whole, range.clone());
            for time in (0..=8).map(|eighth| cut.duration * f64::from(eighth) / 8.0) {
                let (found, wanted) = (cut.tracks[0].weights_at(time), whole.tracks[0].weights_at(range.start + time));
                assert!((found[0] - wanted[0]).abs() < 1e-5, "{:?} in {range:?} at {time}", whole.tracks[0]);
            }
        }
    }
}

#[test]
fn footfalls_and_travel_are_cut_too() {
    let mut whole = clip(Interpolation::Linear, &[0.0], &[0.0]);
    let footfall = |start, end| Footfall { actor: "a".into(), foot: "f".into(), start, end, place: [0.0; 3] };
    let travel =
        |places: &[f64]| TravelNote { actor: "a".into(), frames: places.iter().map(|&z| [0.0, 0.0, z, 0.0]).collect() };
    let (footfalls, whole_travel) = (vec![footfall(0.0, 0.5), footfall(0.75, 1.5)], travel(&[0.0, 2.0, 4.0, 6.0, 8.0]));
    whole.set_notes(&ClipNotes { looping: true, footfalls, travel: vec![whole_travel], ..ClipNotes::default() });
    let notes = part(&whole, 1.0..3.0).notes();
    assert_eq!((notes.looping, notes.footfalls), (false, vec![footfall(0.0, 0.5)]));
    assert_eq!(notes.travel, [travel(&[2.0, 4.0, 6.0])]);
}

#[test]
fn a_range_counts_frames_at_the_clips_rate_and_must_be_inside_it() {
    let whole = clip(Interpolation::Linear, &[0.0], &[0.0]);
    let frames =
        |start, end| seconds(&whole, &(Moment { seconds: 0.0, frames: start }..Moment { seconds: 0.0, frames: end }));
    assert_eq!((frames(5.0, 41.0), frames(5.0, f64::INFINITY)), (Ok(0.5..4.0), Ok(0.5..4.0)));
    assert_eq!(frames(5.0, 50.0).unwrap_err().fault, "is not within its take");
    assert_eq!(frames(5.0, 5.0).unwrap_err().fault, "is empty");
}

#[test]
fn stillness_and_tremor_at_the_ends_are_not_motion_but_an_ease_is() {
    let times = [0.0, 0.5, 1.0, 1.25, 1.5, 2.0, 3.0, 4.0];
    let eased = clip(Interpolation::Linear, &times, &[0.0, 0.01, 0.0, 0.02, 0.5, 1.0, 0.99, 1.0]);
    assert_eq!(moving(&eased), Some(1.0..2.0));
    assert_eq!(moving(&clip(Interpolation::Linear, &times, &[1.0; 8])), None);
}
