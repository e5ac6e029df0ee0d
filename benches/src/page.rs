//! Writes the figures into the manual's page, between pairs of comments that name what belongs there.

use crate::Results;
use crate::row::{OF_KERNELS, Row, distinct, find, mean_speed};
use anyhow::{Context, Result};

pub fn update(page: &str, results: &Results) -> Result<String> {
    let mut page = fill(page, "machine", &format!("{}, {} cores.\n", results.processor, results.cores))?;
    for group in [
        "native",
        "kernels",
        "shapes",
        "sums",
        "textures",
        "checks",
        "calls",
        "growth",
        "thrust",
        "libraries",
        "gpu",
        "vulkan",
        "start",
        "build",
        "memory",
    ] {
        page = fill(&page, group, &table(results, group))?;
    }
    Ok(page)
}

fn fill(page: &str, name: &str, text: &str) -> Result<String> {
    let (open, close) = (format!("<!-- {name} -->\n"), format!("<!-- /{name} -->"));
    let parts = page.split_once(&open).and_then(|(before, rest)| Some((before, rest.split_once(&close)?.1)));
    let (before, after) = parts.with_context(|| format!("the page has no place for {name}"))?;
    Ok(format!("{before}{open}{text}{close}{after}"))
}

fn table(Results { rows, devices, .. }: &Results, group: &str) -> String {
    let names = distinct(rows, group);
    let has_row = |device: &String| rows.iter().any(|row| row.group() == group && row.device.as_ref() == Some(device));
    let is_by_device = devices.iter().all(has_row);
    let columns = if is_by_device {
        devices
    } else {
        &vec![names.first().and_then(|row| row.device.clone()).unwrap_or("Result".into())]
    };
    let has_fractions = names.iter().any(|row| row.memcpy_fraction.is_some());
    let line = |first: &str, cells: &dyn Fn(&str) -> [String; 3]| {
        let cells = columns.iter().flat_map(|column| cells(column).into_iter().take(2 + usize::from(has_fractions)));
        format!("| {first} | {} |\n", cells.collect::<Vec<_>>().join(" | "))
    };
    let cells = |row: &Row| {
        let fraction = row.memcpy_fraction.map(|fraction| format!("{:.0}%", 100.0 * fraction));
        [format!("**{}**{}", row.result(), row.range()), row.figures(), fraction.unwrap_or_default()]
    };

    let mut text = line("Row", &|column| [column, "Rosehip / baseline", "Of `memcpy`"].map(String::from));
    text += &line("---", &|_| ["--:"; 3].map(String::from));
    for first in names {
        let name = format!("`{}`", first.short_name());
        text += &line(&name, &|device| find(rows, &first.name, device).map(cells).unwrap_or_default());
    }
    if OF_KERNELS.contains(&group) {
        let mean =
            |device: &str| mean_speed(rows, group, device).map(|mean| format!("**{mean:.2}x**")).unwrap_or_default();
        text += &line("Geometric mean", &|device| [mean(device), String::new(), String::new()]);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_a_place_for_every_table_and_keeps_its_text() {
        let rows = vec![Row::new("kernels/k", Some("pocl"), 1.0, 4.0)];
        let results = Results { rows, devices: vec!["pocl".into()], ..Results::default() };
        let once = update(include_str!("../../docs/performance.md"), &results).unwrap();
        assert!(once.starts_with("# Performance") && once.contains("| `k` | **4.00x** | 1.00 / 4.00 s |"));
        assert_eq!(update(&once, &results).unwrap(), once);
    }
}
