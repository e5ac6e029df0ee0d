//! Puts what a checked launch has found into words.

use super::Launch;
use crate::checks::{self, Line, Memory, Report, Side, Snapshot, Tracked, What};
use crate::{Error, Result};
use rosehip_abi::*;
use rosehip_codegen::checks::{Action, Site};
use rosehip_image::checks::*;

/// An address below this came from a null pointer.
const NEAR_NULL: u64 = 1 << 24;

pub struct Findings<'a> {
    pub launch: &'a Launch,
    pub snapshot: &'a Snapshot,
    pub ledger: &'a Ledger,
}

/// Where an access falls.
struct Place {
    kind: &'static str,
    memory: Memory,
}

impl Findings<'_> {
    /// Publishes them, and gives the error for the next wait.
    pub fn publish(&self, findings: &mut [Finding]) -> Result {
        let sites = self.launch.function.sites(self.launch.checks)?;
        let kernel = self.launch.function.name();
        findings.sort_by_key(|finding| finding.key);
        let mut code = hipErrorLaunchFailure;
        for (finding, fault) in faults(findings) {
            let site = |number: u32| sites.get((number as usize).wrapping_sub(1));
            let numbers = [finding.key >> FAULT_BITS, (finding.other as u32 >> CELL_SITE_SHIFT) % MOST_SITES];
            let numbers = &numbers[..if fault >= Fault::Race { 2 } else { 1 }];
            let place = |&number: &u32| match site(number).filter(|site| !site.lines.is_empty()) {
                // Unrolled and inlined copies of one idiom would bury the errors.
                site if fault >= Fault::FIRST_NOTE => format!("{:?}", site.map(|site| &site.lines[0])),
                Some(site) => format!("{:?} {:?}", site.action, site.lines),
                None => number.to_string(),
            };
            let mut places: Vec<_> = numbers.iter().map(place).collect();
            places.sort();
            checks::publish(format!("{kernel} {fault:?} {places:?}"), finding.count.into(), || {
                let own = side(site(numbers[0]), fault, finding.block, finding.thread);
                let other = numbers.get(1).map(|&number| self.other_side(site(number), fault, finding.other));
                Report {
                    kernel: Some(kernel.clone()),
                    side: Some(own),
                    other,
                    ..self.describe(finding, fault, site(numbers[0]))
                }
            });
            code = if fault <= Fault::BadFree { hipErrorIllegalAddress } else { code };
        }
        if self.ledger.has_lost != 0 {
            log::error!("{kernel} has faults in more than {FINDINGS} places, and only so many are reported");
        }
        match self.ledger.has_failed {
            0 => Ok(()),
            _ => Err(Error::new(code, format!("ROSEHIP_CHECK found an error in {kernel}"))),
        }
    }

    fn other_side(&self, site: Option<&Site>, fault: Fault, cell: u64) -> Side {
        let header = &self.launch.header;
        let (number, span) =
            ((cell >> CELL_THREAD_SHIFT).wrapping_sub(self.ledger.first_thread), block_span(header.threads()));
        let index = |number: u64, [width, height, _]: [u32; 3]| {
            let (width, height) = (u64::from(width), u64::from(height));
            [number % width, number / width % height, number / width / height].map(|index| index as u32)
        };
        side(site, fault, index(number / span, header.grid), index(number % span, header.block))
    }

    fn describe(&self, finding: &Finding, fault: Fault, site: Option<&Site>) -> Report {
        let lanes = format!("lanes {:#x} of its warp", finding.other);
        let (check, kind, message, memory) = match fault {
            Fault::AbsentLane => {
                ("sync", "absent lane", format!("the mask names {lanes}, which do not make the call"), None)
            }
            Fault::PartialBarrier => {
                ("sync", "partial barrier", format!("{lanes} went round the barrier, and ran on"), None)
            }
            Fault::Undefined if site.is_some_and(|site| site.action == Action::Shuffle) => {
                let message = format!(
                    "lane {} was inactive, and the value from it is used",
                    finding.offset.wrapping_sub(LEAST_ADDRESS)
                );
                ("sync", "shuffle from an inactive lane", message, None)
            }
            Fault::Undefined => {
                let memory = match finding.offset {
                    offset @ ..LEAST_ADDRESS => {
                        let description = format!("at offset {offset} in a __shared__ variable");
                        Memory { description, offset: Some(offset as i64), ..Memory::default() }
                    }
                    _ => self.place(finding).memory,
                };
                (
                    "init",
                    "uninitialised read",
                    format!("nothing has written the memory {}", memory.description),
                    Some(memory),
                )
            }
            _ => {
                let Place { kind, memory } = self.place(finding);
                let (check, kind, sequel) = match fault {
                    Fault::Outside => ("memory", kind, String::new()),
                    Fault::Misaligned => (
                        "memory",
                        "misaligned access",
                        format!(", and not a multiple of {}", site.map_or(0, |site| site.align)),
                    ),
                    Fault::BadFree => ("memory", "invalid free", String::new()),
                    Fault::Race => ("race", "data race", ", and no barrier lies between the two".into()),
                    Fault::Lockstep => {
                        ("race", "reliance on lockstep", ", and only the warp's lockstep orders the two".into())
                    }
                    Fault::Overwrite => ("race", "unread writes", ", and nothing reads what the two leave".into()),
                    _ => ("race", "repeated write", ", and both write the same value".into()),
                };
                (check, kind, format!("the address is {}{sequel}", memory.description), Some(memory))
            }
        };
        let severity = if fault < Fault::FIRST_NOTE { "error" } else { "note" };
        Report { check, kind, severity, message, memory, ..Report::default() }
    }

    fn place(&self, &Finding { start, size, flags, offset, .. }: &Finding) -> Place {
        let address = start.wrapping_add(offset);
        let own = [
            (SHARED, "a __shared__ variable"),
            (PRIVATE, "a local variable"),
            (FREED, "a freed block of the device's heap"),
            (HEAP, "a block of the device's heap"),
        ];
        if let Some((_, what)) = own.into_iter().find(|(flag, _)| flags & flag != 0) {
            let kind = if flags & FREED != 0 { "use after free" } else { "out-of-bounds access" };
            return Place { kind, memory: within(what, offset as i64, size) };
        }
        let meant = self.snapshot.live().find(|tracked| flags & STRICT != 0 && tracked.start as u64 == start);
        // Of several that hold the address, the first is live or the latest to be freed.
        let nearest = self.snapshot.all().min_by_key(|tracked| tracked.distance(address as usize));
        let nearest = nearest
            .filter(|tracked| tracked.distance(address as usize) <= 2 * checks::red_zone(tracked.size).max(2048));
        let Some(tracked) = meant.or(nearest) else {
            let (kind, whose) = match address.min(address.wrapping_neg()) {
                ..NEAR_NULL => ("null pointer", "which comes from a null pointer"),
                _ => ("host or wild pointer", "which is in no memory that HIP has allocated or registered"),
            };
            return Place {
                kind,
                memory: Memory {
                    description: format!("{address:#x}, {whose}"),
                    address: Some(address),
                    ..Memory::default()
                },
            };
        };
        let kind = if self.snapshot.is_live(tracked) { "out-of-bounds access" } else { "use after free" };
        Place { kind, memory: self.in_tracked(tracked, address) }
    }

    fn in_tracked(&self, tracked: &Tracked, address: u64) -> Memory {
        let offset = address.wrapping_sub(tracked.start as u64) as i64;
        let freed = tracked.freed.get().filter(|_| !self.snapshot.is_live(tracked));
        let memory = match &tracked.what {
            What::Allocation(what) | What::Other(what) => {
                let what = format!("{} allocation of {what}", if freed.is_some() { "a freed" } else { "an" });
                let (allocated_by, freed_by) =
                    (tracked.made.frames(), freed.map(|callers| callers.frames()).unwrap_or_default());
                Memory { allocated_by, freed_by, ..within(&what, offset, tracked.size as u64) }
            }
            What::Variables(variables) => {
                let distance = |&&(start, size, _): &&(usize, usize, _)| {
                    (start as i64 - offset).max(offset + 1 - (start + size) as i64)
                };
                let (start, size, name) = variables.iter().min_by_key(distance).cloned().unwrap_or_default();
                let what =
                    name.map_or("a static variable".into(), |name| format!("the variable {}", crate::demangled(&name)));
                within(&what, offset - start as i64, size as u64)
            }
            What::Heap => within("the device's heap", offset, tracked.size as u64),
        };
        Memory { address: Some(address), ..memory }
    }
}

/// Writes to shared memory are a race where a thread has read the outcome. If it is not known which those were, all are.
fn faults(findings: &[Finding]) -> Vec<(&Finding, Fault)> {
    let all = findings.iter().filter_map(|finding| Some((finding, Fault::of(finding.key)?)));
    let (reads, mut faults): (Vec<_>, Vec<_>) = all.partition(|&(_, fault)| fault == Fault::ContestedRead);
    let is_read = |finding: &Finding| reads.iter().any(|(read, _)| read.key >> FAULT_BITS == finding.key >> FAULT_BITS);
    let is_unknown =
        !reads.is_empty() && !faults.iter().any(|&(finding, fault)| fault == Fault::Overwrite && is_read(finding));
    for (finding, fault) in &mut faults {
        if *fault == Fault::Overwrite && (is_unknown || is_read(finding)) {
            *fault = Fault::Race;
        }
    }
    faults
}

fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

fn within(what: &str, offset: i64, size: u64) -> Memory {
    let place = match offset {
        ..0 => format!("{} before", bytes(offset.unsigned_abs())),
        _ if offset as u64 >= size => format!("{} after", bytes(offset as u64 - size)),
        _ => format!("at offset {offset} in"),
    };
    let description = format!("{place} {what}, which has {}", bytes(size));
    Memory { description, offset: Some(offset), size: Some(size), ..Memory::default() }
}

fn side(site: Option<&Site>, fault: Fault, block: [u32; 3], thread: [u32; 3]) -> Side {
    let sized = |verb| format!("{verb} of {}", bytes(site.map_or(0, |site| site.bytes.into())));
    let access = match (site.map(|site| site.action), fault) {
        (None, _) => "an access".into(),
        (Some(Action::Read), _) => sized("read"),
        (Some(Action::Write), _) => sized("write"),
        (Some(Action::Atomic), _) => sized("atomic operation"),
        (Some(Action::Shuffle), _) => "shuffle".into(),
        (_, Fault::PartialBarrier) => "barrier".into(),
        (_, Fault::AbsentLane) => "_sync call".into(),
        _ => "free".into(),
    };
    let lines = site.iter().flat_map(|site| &site.lines).map(|(file, line)| Line { file: file.clone(), line: *line });
    Side { access, block, thread, lines: lines.collect() }
}
