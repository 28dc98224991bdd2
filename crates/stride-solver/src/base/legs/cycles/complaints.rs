//! What is said of a clip that makes a poor cycle.

use crate::base::legs::Repertoire;
use crate::{Origin, Problem};

pub(super) fn open_seam(repertoire: &Repertoire, index: usize, origin: Origin, clip: &str) -> Option<Problem> {
    let (part, seam) = repertoire.cycles[index].0.cut.as_ref()?;
    let (start, end, seam) = (part.start, part.end, seam * 1000.0);
    let message = format!(
        "'{clip}' is no whole cycle, as it ends {seam:.0} mm from the pose that it starts in, so only a part is played"
    );
    let hint = format!(
        "this part closes best; to choose it or another, cut it out with a `clip` block: `range: {start:.3}s..{end:.3}s`"
    );
    Some(Problem::warning(origin, "open-cycle", message).hint(hint))
}

pub(super) fn no_gait(origin: Origin, clip: &str) -> Problem {
    Problem::warning(
        origin,
        "no-gait",
        format!("'{clip}' does not look like a walk or a run, so its stride is a guess"),
    )
    .hint(
        "`play` a clip that is no gait; for one that is, write the distance of one whole clip, such as `stride: 1.4m`",
    )
}

pub(super) fn unmeasured(repertoire: &Repertoire, origin: Origin, clip: &str) -> Problem {
    let problem = |cause: &str| Problem::error(origin, format!("the stride of '{clip}' cannot be measured: {cause}"));
    match repertoire.creature {
        Some(_) => problem("it has no root motion, and no foot travels along the ground")
            .hint("write the distance of one whole clip, such as `stride: 1.4m`; a clip for standing goes in `idle`"),
        None => problem("it has no root motion, and no legs were found").hint(
            "write the distance of one whole clip, such as `stride: 1.4m`, \
             or name each leg in the rig: `leg left { hip: \"Thigh.L\", foot: \"Foot.L\" }`",
        ),
    }
}

pub(super) fn softened(origin: Origin, clip: &str, time: f64) -> Problem {
    Problem::warning(
        origin,
        "smoothed-pop",
        format!("a joint of '{clip}' jumps {time:.2} s into its cycle, so it is smoothed there"),
    )
    .hint("mend the clip, or give the cycle a `stride:` to play it as it is")
}
