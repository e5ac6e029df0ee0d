//! The symbols that HIP's headers hide behind macros. Programs from before HIP 6 link to them, and others find them with
//! `dlsym`. As in AMD's library, they take the properties of HIP 5.

use crate::devices::{hipChooseDeviceR0000, hipGetDevicePropertiesR0000};
use rosehip_abi::*;
use rosehip_entry_macro::entry;

#[entry]
fn hipGetDeviceProperties(properties: Out<hipDeviceProp_tR0000>, device: c_int) -> hipError_t {
    hipGetDevicePropertiesR0000(properties, device)
}

#[entry]
fn hipChooseDevice(device: Out<c_int>, wanted: In<hipDeviceProp_tR0000>) -> hipError_t {
    hipChooseDeviceR0000(device, wanted)
}
