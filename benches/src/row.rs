//! One measurement, and the groups that measurements fall into.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Row {
    /// The group, a slash, and the row's own name.
    pub name: String,
    /// None where no device takes part.
    pub device: Option<String>,
    /// In seconds or bytes, like `baseline`.
    pub rosehip: f64,
    pub baseline: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memcpy_fraction: Option<f64>,
    /// The quartiles of the ratio of the two times in each round.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spread: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub baseline_is_wrong: bool,
}

/// The groups that set each kernel against a baseline, and so have a mean.
pub const OF_KERNELS: [&str; 2] = ["native", "kernels"];

/// How a group's two figures are set against each other.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    /// How many times as fast Rosehip is.
    Speed,
    /// How many times the baseline's time Rosehip takes.
    Cost,
    /// How many times the baseline's bytes Rosehip takes.
    Size,
    /// How many more bytes Rosehip takes.
    Excess,
}

impl Row {
    pub fn new(name: &str, device: Option<&str>, rosehip: f64, baseline: f64) -> Self {
        Row { name: name.into(), device: device.map(String::from), rosehip, baseline, ..Row::default() }
    }

    pub fn group(&self) -> &str {
        self.name.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn short_name(&self) -> &str {
        self.name.split_once('/').map_or("", |(_, name)| name)
    }

    pub fn measure(&self) -> Measure {
        match self.group() {
            "native" | "kernels" | "textures" | "thrust" | "libraries" => Measure::Speed,
            _ if self.name.starts_with("gpu/thrust_") => Measure::Speed,
            "memory" => Measure::Excess,
            _ if self.name.ends_with("size") => Measure::Size,
            _ => Measure::Cost,
        }
    }

    pub fn speed(&self) -> f64 {
        self.baseline / self.rosehip
    }

    /// The comparison, such as "3.10x" or "+4.2 MB".
    pub fn result(&self) -> String {
        let warning = if self.baseline_is_wrong { " (the baseline's result is wrong)" } else { "" };
        match self.measure() {
            Measure::Speed => format!("{:.2}x{warning}", self.speed()),
            Measure::Cost | Measure::Size => format!("{:.2}x", 1.0 / self.speed()),
            Measure::Excess => format!("{:+.1} MB", (self.rosehip - self.baseline) / 1e6),
        }
    }

    /// The spread, such as " (0.91 to 1.20)", if it was measured.
    pub fn range(&self) -> String {
        let as_result = |[low, high]: [f64; 2]| {
            if self.measure() == Measure::Speed { [1.0 / high, 1.0 / low] } else { [low, high] }
        };
        self.spread.map(as_result).map(|[low, high]| format!(" ({low:.2} to {high:.2})")).unwrap_or_default()
    }

    /// Rosehip's figure and the baseline's, such as "1.2 / 3.7 ms".
    pub fn figures(&self) -> String {
        let units: &[_] = match self.measure() {
            Measure::Speed | Measure::Cost => &[(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")],
            Measure::Size | Measure::Excess => &[(1e6, "MB"), (1e3, "kB")],
        };
        let smaller = self.rosehip.min(self.baseline);
        let (scale, unit) = units.iter().find(|(scale, _)| smaller >= *scale).unwrap_or(&units[units.len() - 1]);
        let digits = |value: f64| format!("{:.*}", if value < 10.0 * scale { 2 } else { 1 }, value / scale);
        format!("{} / {} {unit}", digits(self.rosehip), digits(self.baseline))
    }
}

/// The geometric mean of a group's speeds on a device. A baseline with a wrong result is no measure, and is left out.
pub fn mean_speed(rows: &[Row], group: &str, device: &str) -> Option<f64> {
    let counts = |row: &&Row| row.group() == group && row.device.as_deref() == Some(device) && !row.baseline_is_wrong;
    let logarithms: Vec<_> = rows.iter().filter(counts).map(|row| row.speed().ln()).collect();
    (!logarithms.is_empty()).then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

/// The first row of each name in a group, in the order measured.
pub fn distinct<'a>(rows: &'a [Row], group: &str) -> Vec<&'a Row> {
    let mut seen = std::collections::HashSet::new();
    rows.iter().filter(|row| row.group() == group && seen.insert(&row.name)).collect()
}

pub fn find<'a>(rows: &'a [Row], name: &str, device: &str) -> Option<&'a Row> {
    rows.iter().find(|row| row.name == name && row.device.as_deref().is_none_or(|own| own == device))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_is_geometric_and_skips_wrong_baselines() {
        let kernel = |baseline| Row::new("kernels/k", Some("pocl"), 1.0, baseline);
        let rows = [kernel(2.0), kernel(8.0), Row { baseline_is_wrong: true, ..kernel(1000.0) }];
        assert!((mean_speed(&rows, "kernels", "pocl").unwrap() - 4.0).abs() < 1e-9);
        assert_eq!(mean_speed(&rows, "kernels", "intel-cpu"), None);
    }

    #[test]
    fn each_group_reads_in_its_own_direction() {
        assert_eq!(Row::new("kernels/k", None, 0.002, 0.005).result(), "2.50x");
        assert_eq!(Row::new("calls/c", None, 5e-6, 4e-6).result(), "1.25x");
        assert_eq!(Row::new("memory/m", None, 9e6, 4e6).result(), "+5.0 MB");
        assert_eq!(Row::new("calls/c", None, 5e-6, 4e-5).figures(), "5.00 / 40.0 µs");
    }
}
