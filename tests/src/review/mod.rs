//! Inspect, check, snapshot, diff and review.

mod checks;
mod commands;
mod history;
mod repository;

/// A biped with pointed legs. Its clip `shuffle` has each foot go back 0.5 m in half a second, and lift to return.
const RIG: &str = r#"
rig biped {
  bone hips { at: (0, 0.9, 0)m, shape: box((0.3, 0.15, 0.2)m) }
  bone head { parent: hips, at: (0, 1.3, 0)m, shape: sphere(0.12m) }
  mirror {
    leg leg { parent: hips, through: [(0.1, 0.9, 0), (0.1, 0.46, 0.14), (0.1, 0, 0)]m, thickness: 6cm }
  }
  clip shuffle {
    length: 1s
    animate leg_l_1 {
      move: linear(
        0s -> (0, 0, 0.25)m, 0.5s -> (0, 0, -0.25)m, 0.533s -> (0, 0.03, -0.25)m,
        0.967s -> (0, 0.03, 0.25)m, 1s -> (0, 0, 0.25)m
      )
    }
    animate leg_r_1 {
      move: linear(
        0s -> (0, 0, -0.25)m, 0.033s -> (0, 0.03, -0.25)m, 0.467s -> (0, 0.03, 0.25)m,
        0.5s -> (0, 0, 0.25)m, 1s -> (0, 0, -0.25)m
      )
    }
  }
}
"#;

/// The biped for four seconds, with some more lines in its actor.
fn walker(lines: &str) -> String {
    format!("scene walk {{ duration: 4s }}\n{RIG}\nactor ann {{\n  rig: biped\n  {lines}\n}}\n")
}
