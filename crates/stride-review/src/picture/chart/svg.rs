//! The few SVG elements that charts need. All text is escaped here, and nowhere else.

use glam::DVec2;

use crate::wording::{fixed, printable};

pub(super) const INK: &str = "#2b3240";
pub(super) const RULE: &str = "#e1e5ea";
pub(super) const PANEL: &str = "#f6f7f9";

/// Elements, one to a line.
#[derive(Default)]
pub(super) struct Svg(String);

/// How text is set, and which part of it stands at its place.
#[derive(Clone, Copy)]
pub(super) enum Text {
    Heading,
    Start,
    Middle,
    End,
    /// In the middle, with a halo that keeps it legible over other marks.
    Tag,
}

impl Svg {
    pub(super) fn text(&mut self, at: impl Into<DVec2>, style: Text, text: &str) {
        let style = match style {
            Text::Heading => r#" font-size="14" font-weight="600""#,
            Text::Start => "",
            Text::Middle => r#" text-anchor="middle""#,
            Text::Tag => r#" text-anchor="middle" stroke="white" stroke-width="3" paint-order="stroke""#,
            Text::End => r#" text-anchor="end""#,
        };
        let [x, y] = pair(at.into());
        self.0 += &format!("<text x=\"{x}\" y=\"{y}\"{style}>{}</text>\n", escape(text));
    }

    /// `tip` shows under the pointer, unless it is empty.
    pub(super) fn rectangle(&mut self, corner: impl Into<DVec2>, size: impl Into<DVec2>, color: &str, tip: &str) {
        let ([x, y], [width, height]) = (pair(corner.into()), pair(size.into()));
        self.shape("rect", &format!(r#"x="{x}" y="{y}" width="{width}" height="{height}" rx="2""#), color, tip);
    }

    pub(super) fn dot(&mut self, centre: DVec2, radius: f64, color: &str, tip: &str) {
        let [x, y] = pair(centre);
        self.shape("circle", &format!(r#"cx="{x}" cy="{y}" r="{}""#, fixed(radius, 1)), color, tip);
    }

    fn shape(&mut self, tag: &str, geometry: &str, color: &str, tip: &str) {
        let end = if tip.is_empty() { "/>".into() } else { format!("><title>{}</title></{tag}>", escape(tip)) };
        self.0 += &format!("<{tag} {geometry} fill=\"{color}\"{end}\n");
    }

    /// Points too close to tell apart are left out, which keeps a long take small.
    pub(super) fn line(&mut self, points: impl IntoIterator<Item = impl Into<DVec2>>, width: f64, color: &str) {
        let mut points: Vec<DVec2> = points.into_iter().map(Into::into).filter(|point| point.is_finite()).collect();
        points.dedup_by(|point, kept| point.distance(*kept) < 0.7);
        let points = points.into_iter().map(|point| pair(point).join(",")).collect::<Vec<_>>().join(" ");
        self.0 +=
            &format!("<polyline points=\"{points}\" fill=\"none\" stroke=\"{color}\" stroke-width=\"{width}\"/>\n");
    }

    /// Draws within a box, and cuts off what leaves it.
    pub(super) fn within(&mut self, corner: DVec2, size: DVec2, draw: impl FnOnce(&mut Self)) {
        let ([x, y], [width, height]) = (pair(corner), pair(size));
        self.0 += &format!("<svg x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\">\n");
        draw(self);
        self.0 += "</svg>\n";
    }

    pub(super) fn finish(self, width: f64, height: f64) -> String {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"system-ui, sans-serif\" font-size=\"11\" fill=\"{INK}\" \
             stroke-linejoin=\"round\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}</svg>\n",
            self.0
        )
    }
}

fn pair(point: DVec2) -> [String; 2] {
    point.to_array().map(|value| fixed(value, 1))
}

/// XML has no way at all to write control characters or the last two of the first plane.
fn escape(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
