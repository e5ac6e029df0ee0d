//! Batches of copies. Nothing is copied unless every copy is valid.

use rosehip_abi::*;
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::Stream;
use rosehip_core::transfer::{Copy, Home};
use rosehip_core::{Result, ensure};
use rosehip_entry_macro::entry;

/// Runs the copies that `describe` gives for each index. `failed` gets the index of one that is at fault.
fn run(
    runtime: &'static Runtime,
    stream: hipStream_t,
    count: usize,
    failed: Out<usize>,
    describe: impl Fn(usize) -> Result<(Copy, hipMemcpySrcAccessOrder)>,
) -> Result {
    let stream = Stream::get(runtime, stream)?;
    ensure!(count > 0, "the batch is empty");
    let checked = |index| {
        let (copy, order) = describe(index)?;
        let known = hipMemcpySrcAccessOrderStream.0..=hipMemcpySrcAccessOrderAny.0;
        ensure!(known.contains(&order.0), "there is no such order of access");
        Ok((copy, order))
    };
    let copies = (0..count).map(|index| checked(index).inspect_err(|_| failed.set_if_wanted(index)));
    for (copy, order) in copies.collect::<Result<Vec<_>>>()? {
        match order {
            hipMemcpySrcAccessOrderDuringApiCall if copy.src.home != Home::Pageable => stream.copy_and_wait(&copy)?,
            // Otherwise a pageable source would be read at once, before the stream's earlier work has written it.
            hipMemcpySrcAccessOrderStream if copy.src.home == Home::Pageable && !stream.is_capturing() => {
                stream.copy_and_wait(&copy)?;
            }
            _ => stream.copy_async(copy)?,
        }
    }
    Ok(())
}

/// Makes several copies in stream order. Each set of attributes holds from the copy that its index names.
#[entry]
fn hipMemcpyBatchAsync(
    runtime: &'static Runtime,
    dsts: Out<*mut c_void>,
    srcs: Out<*mut c_void>,
    sizes: Out<usize>,
    count: usize,
    attributes: Out<hipMemcpyAttributes>,
    starts: Out<usize>,
    attribute_count: usize,
    failed: Out<usize>,
    #[default(0)] stream: hipStream_t,
) -> Result {
    failed.set_if_wanted(usize::MAX);
    let dsts = dsts.input().slice(count)?;
    let srcs = srcs.input().slice(count)?;
    let sizes = sizes.input().slice(count)?;
    let attributes = attributes.input().slice(attribute_count)?;
    let starts = starts.input().slice(attribute_count)?;
    let ascend = starts.first().is_none_or(|&first| first == 0) && starts.is_sorted_by(|a, b| a < b);
    ensure!(ascend && starts.last().is_none_or(|&last| last < count), "the attributes' indices are not valid");
    run(runtime, stream, count, failed, |index| {
        let given = attributes[..starts.partition_point(|&start| start <= index)].last();
        let order = given.map_or(hipMemcpySrcAccessOrderStream, |given| given.srcAccessOrder);
        Ok((Copy::linear(dsts[index], srcs[index], sizes[index], hipMemcpyDefault)?, order))
    })
}

/// Copies several boxes in stream order.
#[entry]
fn hipMemcpy3DBatchAsync(
    runtime: &'static Runtime,
    count: usize,
    copies: Out<hipMemcpy3DBatchOp>,
    failed: Out<usize>,
    flags: c_ulonglong,
    #[default(0)] stream: hipStream_t,
) -> Result {
    failed.set_if_wanted(usize::MAX);
    ensure!(flags == 0, "the flags must be zero");
    let copies = copies.input().slice(count)?;
    run(runtime, stream, count, failed, |index| Ok((Copy::from_batch(&copies[index])?, copies[index].srcAccessOrder)))
}
