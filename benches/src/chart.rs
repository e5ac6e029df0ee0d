//! Draws the kernels' speeds as bars on a logarithmic scale, which start from parity with loops in C++.

use crate::Results;
use crate::row::{distinct, find, mean_speed};

const WIDTH: f64 = 760.0;
const LEFT: f64 = 190.0;
const RIGHT: f64 = WIDTH - 50.0;
const TOP: f64 = 56.0;
const BAR: f64 = 11.0;
const COLOURS: [&str; 2] = ["#c2255c", "#1971c2"];

fn text(x: f64, y: f64, anchor: &str, content: &str) -> String {
    format!("<text x=\"{x:.0}\" y=\"{y:.0}\" text-anchor=\"{anchor}\">{content}</text>\n")
}

fn rectangle(x: f64, y: f64, width: f64, height: f64, fill: &str) -> String {
    format!("<rect x=\"{x:.0}\" y=\"{y:.0}\" width=\"{width:.0}\" height=\"{height:.0}\" fill=\"{fill}\"/>\n")
}

pub fn draw(Results { rows, devices, .. }: &Results) -> String {
    let mut lines: Vec<(&str, Vec<Option<f64>>)> = distinct(rows, "native")
        .into_iter()
        .map(|first| (first.short_name(), devices.iter().map(|d| Some(find(rows, &first.name, d)?.speed())).collect()))
        .collect();
    lines.push(("geometric mean", devices.iter().map(|device| mean_speed(rows, "native", device)).collect()));

    let octaves = || lines.iter().flat_map(|(_, speeds)| speeds).flatten().map(|speed| speed.log2());
    let (lowest, highest) = (octaves().fold(0.0, f64::min).floor(), octaves().fold(1.0, f64::max).ceil());
    let x = |speed: f64| LEFT + (RIGHT - LEFT) * (speed.log2() - lowest) / (highest - lowest);
    let pitch = BAR * devices.len() as f64 + 8.0;
    let bottom = TOP + pitch * lines.len() as f64;

    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {}\" font-family=\"sans-serif\" \
         font-size=\"11\">\n",
        bottom + 28.0
    );
    svg += &rectangle(0.0, 0.0, WIDTH, bottom + 28.0, "white");
    svg += &text(LEFT, 18.0, "start", "Rosehip's speed against a C++ loop with OpenMP for the same job");
    for octave in lowest as i32..=highest as i32 {
        let speed = 2_f64.powi(octave);
        svg += &rectangle(x(speed), TOP - 6.0, 1.0, bottom - TOP + 6.0, if octave == 0 { "#333" } else { "#ddd" });
        svg += &text(x(speed), bottom + 16.0, "middle", &format!("{speed}x"));
    }
    for (series, (device, colour)) in devices.iter().zip(COLOURS.iter().cycle()).enumerate() {
        let key = LEFT + 100.0 * series as f64;
        svg += &(rectangle(key, 28.0, BAR, BAR, colour) + &text(key + 16.0, 38.0, "start", device));
        for (line, (_, speeds)) in lines.iter().enumerate() {
            let Some(speed) = speeds[series] else { continue };
            let (y, start, end) =
                (TOP + pitch * line as f64 + BAR * series as f64, x(speed.min(1.0)), x(speed.max(1.0)));
            svg += &rectangle(start, y, end - start, BAR - 1.0, colour);
            svg += &text(end + 4.0, y + BAR - 2.0, "start", &format!("{speed:.1}"));
        }
    }
    for (line, (name, _)) in lines.iter().enumerate() {
        svg += &text(LEFT - 10.0, TOP + pitch * (line as f64 + 0.5), "end", name);
    }
    svg + "</svg>\n"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::row::Row;

    #[test]
    fn bars_run_either_way_from_parity() {
        let kernel = |name, baseline| Row::new(name, Some("pocl"), 1.0, baseline);
        let rows = vec![kernel("native/fast", 8.0), kernel("native/slow", 0.5)];
        let svg = draw(&Results { rows, devices: vec!["pocl".into()], ..Results::default() });
        // The axis spans four octaves, one of them below parity.
        let octave = (RIGHT - LEFT) / 4.0;
        assert!(svg.contains(&rectangle(LEFT + octave, TOP, 3.0 * octave, BAR - 1.0, COLOURS[0])));
        assert!(svg.contains(&rectangle(LEFT, TOP + BAR + 8.0, octave, BAR - 1.0, COLOURS[0])));
    }
}
