//! Names the kernel that has crashed a thread of a CPU's driver, and then lets the program's own handler have the signal.
//!
//! A worker leaves a [mark](STACK_MARK) on its stack while it runs, which costs a launch nothing that can be measured.

use libc::{SIGBUS, SIGSEGV, c_int, c_void, sigaction, siginfo_t};
use rosehip_image::launch::STACK_MARK;
use std::ffi::CStr;
use std::sync::OnceLock;

const SIGNALS: [c_int; 2] = [SIGSEGV, SIGBUS];
/// The mark is looked for so far above the stack pointer, and only on a stack whose top is within the second distance.
const SEARCHED_BYTES: usize = 1 << 20;
const LARGEST_STACK: usize = 1 << 28;

/// The handlers that ours replaced.
static REPLACED: OnceLock<[sigaction; 2]> = OnceLock::new();

unsafe extern "C" {
    static __libc_stack_end: usize;
}

fn handlers() -> [sigaction; 2] {
    // SAFETY: zeros are a valid structure, and the call only fills it.
    SIGNALS.map(|signal| unsafe {
        let mut action = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action
    })
}

/// Comes after a driver's first build, by when it has installed any handlers of its own.
pub fn watch() {
    let mut is_first = false;
    let replaced = REPLACED.get_or_init(|| {
        is_first = true;
        handlers()
    });
    for (signal, replaced) in SIGNALS.into_iter().zip(replaced).filter(|_| is_first) {
        let sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | replaced.sa_flags & (libc::SA_NODEFER | libc::SA_RESTART);
        let own = sigaction { sa_sigaction: handle as *const () as usize, sa_flags, ..*replaced };
        // SAFETY: the handler takes three arguments, and this library is never unloaded.
        unsafe { libc::sigaction(signal, &own, std::ptr::null_mut()) };
    }
}

fn stack_pointer(context: &libc::ucontext_t) -> usize {
    #[cfg(target_arch = "x86_64")]
    return context.uc_mcontext.gregs[libc::REG_RSP as usize] as usize;
    #[cfg(target_arch = "aarch64")]
    return context.uc_mcontext.sp as usize;
}

/// The name of the kernel that the thread is running.
fn running_kernel(stack_pointer: usize) -> Option<&'static CStr> {
    // SAFETY: the C library keeps a thread's descriptor at the top of its stack, and sets the other before `main`.
    let tops = unsafe { [libc::pthread_self() as usize, __libc_stack_end] };
    let top = tops.into_iter().filter(|top| top.wrapping_sub(stack_pointer) < LARGEST_STACK).min()?;
    // A function that calls nothing may keep its variables a little below the stack pointer.
    let start = stack_pointer.saturating_sub(128).next_multiple_of(8);
    let count = top.saturating_sub(start).min(SEARCHED_BYTES) / 8;
    // SAFETY: the words lie on this thread's stack. If that has overflowed, the second fault ends the process.
    let words = unsafe { std::slice::from_raw_parts(start as *const u64, count) };
    let mark = words
        .windows(2)
        .find(|pair| pair[0] != 0 && pair[1] != 0 && pair[0] ^ pair[1] == STACK_MARK && pair[0] >> 48 == 0)?;
    // SAFETY: a launch keeps its kernel's name until it ends.
    Some(unsafe { CStr::from_ptr(mark[0] as *const _) })
}

extern "C" fn handle(signal: c_int, information: *mut siginfo_t, context: *mut c_void) {
    let (Some(replaced), Some(which)) = (REPLACED.get(), SIGNALS.iter().position(|&own| own == signal)) else { return };
    // SAFETY: the system passes both to a handler of this kind.
    let (address, stack_pointer) = unsafe { ((*information).si_addr() as usize, stack_pointer(&*context.cast())) };
    let has_overflowed = address.abs_diff(stack_pointer) < 1 << 16;
    let kernel = (!has_overflowed).then(|| running_kernel(stack_pointer)).flatten();
    let next = &replaced[which];
    if let Some(kernel) = kernel {
        let advice = b" has crashed on a bad address. Set ROSEHIP_CHECK=memory to find the access.\n";
        for part in [&b"rosehip: the kernel "[..], kernel.to_bytes(), advice] {
            // SAFETY: the bytes are valid, and a handler may make this call.
            unsafe { libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len()) };
        }
    }
    // SAFETY: each handler is called as it was installed. With none, the signal is raised again and takes its course.
    unsafe {
        if next.sa_flags & libc::SA_RESETHAND != 0 {
            libc::signal(signal, libc::SIG_DFL);
        }
        match next.sa_sigaction {
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::sigaction(signal, next, std::ptr::null_mut());
                libc::raise(signal);
            }
            handler if next.sa_flags & libc::SA_SIGINFO != 0 => {
                std::mem::transmute::<usize, extern "C" fn(c_int, *mut siginfo_t, *mut c_void)>(handler)(
                    signal,
                    information,
                    context,
                );
            }
            handler => std::mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
    }
}
