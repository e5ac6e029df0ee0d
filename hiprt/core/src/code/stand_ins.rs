//! Tells the user, once for the process, where something stands in for hardware that a device lacks.

use rosehip_backend::Properties;
use rosehip_image::{Features, Needs};
use std::sync::Once;

/// `features` are those for which the kernel was built.
pub fn announce(needs: &Needs, features: Features, device: &Properties, kernel: impl Fn() -> String) {
    static DOUBLE: Once = Once::new();
    static CLOCK: Once = Once::new();
    let name = &device.name;
    if let Some(need) = needs.double.as_ref().filter(|_| !features.contains(Features::DOUBLE)) {
        log::info!("{}: {need}, in software", kernel());
        DOUBLE.call_once(|| {
            log::error!(
                "{}: {need}, which {name} lacks. It is done in software, with the same results but far more slowly. \
                 ROSEHIP_LOG=info names every such kernel",
                kernel()
            );
        });
    }
    if needs.clock && !features.contains(Features::CLOCK) {
        let pace =
            if device.in_process { "catches up with real time each millisecond" } else { "does not measure time" };
        CLOCK.call_once(|| {
            log::error!("{} reads a clock, and {name} has none. It is only a counter, which {pace}", kernel())
        });
    }
}
