//! A sweep as SVG: throughput and latency against batch size, on logarithmic axes.

use super::Measurement;
use super::sweep::{Sweep, rate};
use crate::units::scale;

const PANEL_WIDTH: f64 = 430.0;
const HEIGHT: f64 = 360.0;
// The edges of the plotted area within a panel.
const LEFT: f64 = 62.0;
const RIGHT: f64 = 410.0;
const TOP: f64 = 66.0;
const BOTTOM: f64 = 310.0;

// There is no background, and each colour has a contrast of 4 or more on both white and near black.
const INK: &str = "#787f87";
/// The colour and dashes of the CPU and of the GPU.
const STROKES: [(&str, &str); 2] = [("#c8620c", "6 3"), ("#2a7de1", "none")];

/// Maps whole decades onto a stretch of the page.
struct Axis {
    decades: (i32, i32),
    ends: (f64, f64),
}

impl Axis {
    fn covering(values: impl Iterator<Item = f64> + Clone, ends: (f64, f64)) -> Self {
        let exponents = values.map(f64::log10).filter(|exponent| exponent.is_finite());
        let low = exponents.clone().reduce(f64::min).unwrap_or(0.0).floor() as i32;
        let high = exponents.reduce(f64::max).unwrap_or(0.0).ceil() as i32;
        Self { decades: (low, high.max(low + 1)), ends }
    }

    fn place(&self, value: f64) -> f64 {
        let (low, high) = (f64::from(self.decades.0), f64::from(self.decades.1));
        self.ends.0 + (self.ends.1 - self.ends.0) * (value.log10() - low) / (high - low)
    }

    /// Each decade's place and label.
    fn ticks(&self, unit: &str) -> impl Iterator<Item = (f64, String)> {
        (self.decades.0..=self.decades.1).map(|decade| 10f64.powi(decade)).map(move |value| {
            let (scaled, prefix) = scale(value);
            (self.place(value), format!("{scaled:.0} {prefix}{unit}"))
        })
    }
}

pub fn draw(name: &str, sweep: &Sweep) -> String {
    let (name, width) = (escape(name), 2.0 * PANEL_WIDTH);
    let mut svg = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{HEIGHT}" viewBox="0 0 {width} {HEIGHT}" role="img" font-family="sans-serif" font-size="13" fill="{INK}">"#
        ),
        format!("<title>{name}: throughput and latency by batch size</title>"),
        format!(r#"<text x="{LEFT}" y="22" font-size="16" font-weight="bold">{name}</text>"#),
    ];
    legend(&mut svg, sweep);
    panel(&mut svg, sweep, "Throughput, rows a second", "", rate);
    svg.push(format!(r#"<g transform="translate({PANEL_WIDTH})">"#));
    panel(&mut svg, sweep, "Latency of one batch", "s", |measurement| measurement.seconds);
    svg.push("</g>\n</svg>\n".to_owned());
    svg.join("\n")
}

fn legend(svg: &mut Vec<String>, sweep: &Sweep) {
    let firsts = [sweep.cpu.first(), sweep.gpu.first()].into_iter().flatten();
    for ((first, stroke), x) in firsts.zip(STROKES).zip([LEFT, LEFT + 110.0]) {
        let x = PANEL_WIDTH + x;
        svg.push(line(&[(x, 17.0), (x + 30.0, 17.0)], stroke));
        svg.push(label(x + 38.0, 22.0, "start", &escape(&first.device)));
    }
}

fn panel(
    svg: &mut Vec<String>,
    sweep: &Sweep,
    title: &str,
    unit: &str,
    y: fn(&Measurement) -> f64,
) {
    let all = sweep.cpu.iter().chain(&sweep.gpu);
    let across = Axis::covering(all.clone().map(|point| point.rows as f64), (LEFT, RIGHT));
    let up = Axis::covering(all.map(y), (BOTTOM, TOP));
    let rule = |path: String| format!(r#"<path d="{path}" stroke="{INK}" stroke-opacity="0.3"/>"#);

    svg.push(label(LEFT, TOP - 14.0, "start", title));
    svg.push(label((LEFT + RIGHT) / 2.0, BOTTOM + 40.0, "middle", "Rows in a batch"));
    for (x, text) in across.ticks("") {
        svg.push(rule(format!("M{x:.1} {TOP}V{BOTTOM}")));
        svg.push(label(x, BOTTOM + 18.0, "middle", &text));
    }
    for (y, text) in up.ticks(unit) {
        svg.push(rule(format!("M{LEFT} {y:.1}H{RIGHT}")));
        svg.push(label(LEFT - 8.0, y + 4.0, "end", &text));
    }
    if let Some(rows) = sweep.crossover() {
        let x = across.place(rows as f64);
        svg.push(line(&[(x, TOP), (x, BOTTOM)], (INK, "2 4")));
        svg.push(label(x + 6.0, BOTTOM - 8.0, "start", &format!("GPU ahead from {rows}")));
    }
    for (series, stroke) in [&sweep.cpu, &sweep.gpu].into_iter().zip(STROKES) {
        let place = |point: &Measurement| (across.place(point.rows as f64), up.place(y(point)));
        let points: Vec<_> = series.iter().map(place).collect();
        if !points.is_empty() {
            svg.push(line(&points, stroke));
        }
        let dot =
            |(x, y)| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="{}"/>"#, stroke.0);
        svg.extend(points.into_iter().map(dot));
    }
}

fn line(points: &[(f64, f64)], (colour, dashes): (&str, &str)) -> String {
    let points = Vec::from_iter(points.iter().map(|(x, y)| format!("{x:.1},{y:.1}"))).join(" ");
    format!(
        r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"/>"#
    )
}

fn label(x: f64, y: f64, anchor: &str, text: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{}</text>"#, text.trim_end())
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
