//! cucc, which stands in for nvcc on the command line and to build systems.

mod flags;

use crate::installation::Installation;
use crate::request::{Manner, Request};
use anyhow::Result;
use std::ffi::OsString;

/// CMake knows nvcc by the first words, and reads the version from the second line.
pub const VERSION: &str = "nvcc: NVIDIA (R) Cuda compiler driver, for which this is Rosehip's stand-in, cucc\n\
                           Cuda compilation tools, release 12.0, V12.0.0";

pub fn request(mut arguments: Vec<OsString>, installation: &Installation) -> Result<Request> {
    let mut take =
        |names: [&str; 2]| arguments.extract_if(.., |argument| names.iter().any(|name| argument == name)).count() > 0;
    let links_device_code = take(["-dlink", "--device-link"]);
    if take(["-v", "--verbose"]) {
        eprint!("{}", description(installation));
    }
    let mut arguments = flags::translate(arguments)?;
    if links_device_code {
        let mut linker = OsString::from("--ld-path=");
        linker.push(installation.libexec().join("keep-device-object"));
        arguments.extend([linker, "-nostdlib".into()]);
        if Request::parse(Manner::Nvcc, arguments.clone())?.output().is_some_and(|output| output == "a.out") {
            arguments.extend(["-o".into(), "a_dlink.o".into()]);
        }
    }

    let mut request = Request::parse(Manner::Nvcc, arguments)?;
    let headers = installation.toolkit().join("include");
    let mut own = vec!["--start-no-unused-arguments".into(), "-isystem".into(), headers.clone().into()];
    if request.has_hip {
        own.extend(["-include".into(), headers.join("rosehip_cuda_prelude.h").into()]);
    } else if request.links() {
        // nvcc links the device code of `-dc` objects without being asked.
        own.push("-fgpu-rdc".into());
    }
    own.push("--end-no-unused-arguments".into());
    request.arguments.splice(..0, own);
    Ok(request)
}

/// What build systems read from `nvcc -v`: the toolkit, the default architecture, and how a program is linked.
///
/// CMake takes the libraries that another language's linker needs from the first line that names `ld`. Only one that is
/// given by its path gets a run path, and only after `-l` is such a path kept. It takes the linker itself from the last
/// line that repeats `LIBRARIES`, so the folder is spelt otherwise after that.
fn description(installation: &Installation) -> String {
    let (toolkit, lib) = (installation.toolkit(), installation.lib());
    let (toolkit, lib) = (toolkit.display(), lib.display());
    let libraries = format!("\"-L{toolkit}/lib64\"");
    format!(
        "#$ TOP={toolkit}\n\
         #$ NVVMIR_LIBRARY_DIR={toolkit}/nvvm/libdevice\n\
         #$ PATH={toolkit}/bin\n\
         #$ INCLUDES=\"-I{toolkit}/include\"\n\
         #$ LIBRARIES={libraries}\n\
         #$ nvcc -arch compute_70\n\
         #$ \"{toolkit}/bin/nvcc\" {libraries} -lcudadevrt -lcudart_static\n\
         ld \"-L{toolkit}/lib64/\" \"-l{lib}/librosehip.so\" -lstdc++ -lm\n"
    )
}
