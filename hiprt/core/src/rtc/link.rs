//! Joins the bitcode of several `-fgpu-rdc` compilations into one image.

use super::{Failure, Outcome, Tools, run};
use crate::handles::Table;
use crate::lock::{self, Mutex};
use rosehip_abi::*;
use rosehip_image::bundle;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;
use std::sync::Arc;

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

static LINKERS: Table<Linker> = Table::new();

pub struct Linker {
    pub handle: usize,
    inputs: Mutex<Vec<Vec<u8>>, { lock::LEAF }>,
    /// The program holds their addresses until it destroys the linker.
    images: Mutex<Vec<Vec<u8>>, { lock::LEAF }>,
}

fn invalid(reason: impl Into<String>) -> Failure {
    Failure(HIPRTC_ERROR_INVALID_INPUT, reason.into())
}

fn succeed(command: &mut Command) -> Outcome<Vec<u8>> {
    let ran = run(command)?;
    if ran.succeeded {
        Ok(ran.output)
    } else {
        Err(Failure(HIPRTC_ERROR_LINKING, String::from_utf8_lossy(&ran.log).into()))
    }
}

impl Linker {
    pub fn create() -> Arc<Self> {
        LINKERS.add(|handle| Self { handle, inputs: Mutex::default(), images: Mutex::default() })
    }

    pub fn get(handle: usize) -> Outcome<Arc<Self>> {
        LINKERS.get(handle).ok_or_else(|| invalid("that is not a live linker"))
    }

    pub fn destroy(&self) {
        LINKERS.remove(self.handle);
    }

    pub fn add(&self, input_type: hipJitInputType, bytes: &[u8]) -> Outcome {
        if ![hipJitInputLLVMBitcode, hipJitInputLLVMBundledBitcode].contains(&input_type) {
            return Err(invalid("only bitcode, plain or bundled, can be linked"));
        }
        let read = bundle::reader(bytes);
        let found = bundle::find(&read, BITCODE_MAGIC).map_err(|error| invalid(error.to_string()))?;
        let bitcode = found.and_then(|(offset, size)| read(offset, size.unwrap_or(bytes.len())));
        self.inputs.lock().push(bitcode.ok_or_else(|| invalid("the input holds no bitcode"))?.into());
        Ok(())
    }

    pub fn add_file(&self, input_type: hipJitInputType, path: &[u8]) -> Outcome {
        let unreadable =
            |error| Failure(HIPRTC_ERROR_PROGRAM_CREATION_FAILURE, format!("{}: {error}", path.escape_ascii()));
        self.add(input_type, &fs::read(OsStr::from_bytes(path)).map_err(unreadable)?)
    }

    /// Returns the address and size of the image.
    pub fn complete(&self, tools: &Tools) -> Outcome<(*mut c_void, usize)> {
        let inputs = self.inputs.lock().clone();
        if inputs.is_empty() {
            return Err(Failure(HIPRTC_ERROR_LINKING, "there is nothing to link".into()));
        }
        let folder = tempfile::Builder::new().prefix("rosehip-rtc").tempdir()?;
        let [joined, image] = ["joined.bc", "image"].map(|name| folder.path().join(name));
        let llvm_link = succeed(Command::new(tools.hipcc()).arg("-print-prog-name=llvm-link"))?;
        let mut join = Command::new(OsStr::from_bytes(llvm_link.trim_ascii_end()));
        for (index, bitcode) in inputs.iter().enumerate() {
            let path = folder.path().join(format!("{index}.bc"));
            fs::write(&path, bitcode)?;
            join.arg(path);
        }
        succeed(join.arg("-o").arg(&joined))?;
        succeed(Command::new(tools.device_linker()).arg(&joined).arg("-o").arg(&image))?;
        let mut image = fs::read(image)?;
        let result = (image.as_mut_ptr().cast(), image.len());
        self.images.lock().push(image);
        Ok(result)
    }
}
