//! Passes files between processes of one user.
//!
//! A process that makes an offer starts a thread, which listens on an abstract Unix socket with a random name. It gives
//! an offer's file to a caller of the same user who knows the offer's secret.

use super::system_error;
use crate::lock::{self, Mutex};
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::sync::Arc;
use std::time::Duration;

/// How long each side waits for the other, which has only to send a few bytes.
const PATIENCE: Duration = Duration::from_secs(30);

type Secret = [u64; 2];
/// What goes with a file.
pub type Details = [usize; 4];

/// This process's number among those that make offers, once it has made one.
static PROCESS: Mutex<Option<u64>, { lock::LEAF }> = Mutex::new(None);
static OFFERS: Mutex<BTreeMap<Secret, (Arc<OwnedFd>, Details)>, { lock::LEAF }> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy, PartialEq)]
pub struct Name {
    pub process: u64,
    pub secret: Secret,
}

/// It is withdrawn when this is dropped.
pub struct Offer(pub Name);

impl Offer {
    pub fn new(file: Arc<OwnedFd>, details: Details) -> Result<Self> {
        let name = Name { process: listen().map_err(system_error)?, secret: random().map_err(system_error)? };
        OFFERS.lock().insert(name.secret, (file, details));
        Ok(Self(name))
    }
}

impl Drop for Offer {
    fn drop(&mut self) {
        OFFERS.lock().remove(&self.0.secret);
    }
}

impl Name {
    pub fn fetch(self) -> Result<(OwnedFd, Details)> {
        ensure!(*PROCESS.lock() != Some(self.process), hipErrorInvalidContext, "this process made the handle");
        let ask = || {
            let mut socket = UnixStream::connect_addr(&address(self.process)?)?;
            trust(&socket)?;
            socket.write_all(bytemuck::bytes_of(&self.secret))?;
            receive(&socket)
        };
        let gone = |error| format!("the process that made the handle has ended, or cannot be reached: {error}");
        let answer = ask().map_err(|error| Error::new(hipErrorInvalidHandle, gone(error)))?;
        answer.ok_or(Error::new(hipErrorInvalidHandle, "what the handle names has been freed"))
    }
}

pub fn random<T: bytemuck::Pod>() -> io::Result<T> {
    let mut value = T::zeroed();
    std::fs::File::open("/dev/urandom")?.read_exact(bytemuck::bytes_of_mut(&mut value)).map(|()| value)
}

fn address(process: u64) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(format!("rosehip-{process:016x}"))
}

/// Returns this process's number.
fn listen() -> io::Result<u64> {
    let mut known = PROCESS.lock();
    if let Some(process) = *known {
        return Ok(process);
    }
    let process = random()?;
    let listener = UnixListener::bind_addr(&address(process)?)?;
    std::thread::Builder::new().name("rosehip-ipc".into()).spawn(move || {
        for socket in listener.incoming() {
            if let Err(error) = socket.and_then(answer) {
                log::warn!("cannot answer another process: {error}");
                // With no descriptors left, accepting would fail again at once.
                std::thread::sleep(Duration::from_millis(10));
            }
        }
    })?;
    Ok(*known.insert(process))
}

fn answer(mut socket: UnixStream) -> io::Result<()> {
    trust(&socket)?;
    let mut secret = Secret::default();
    socket.read_exact(bytemuck::bytes_of_mut(&mut secret))?;
    let offer = OFFERS.lock().get(&secret).cloned();
    offer.map_or(Ok(()), |(file, details)| send(&socket, &file, details))
}

/// Refuses another user, and limits the wait for this one.
fn trust(socket: &UnixStream) -> io::Result<()> {
    let (mut peer, mut size) = (libc::ucred { pid: 0, uid: !0, gid: !0 }, size_of::<libc::ucred>() as libc::socklen_t);
    // SAFETY: `peer` has room for `size` bytes, and keeps a number that is no user's if the call fails.
    let is_own = unsafe {
        libc::getsockopt(socket.as_raw_fd(), libc::SOL_SOCKET, libc::SO_PEERCRED, (&raw mut peer).cast(), &mut size);
        peer.uid == libc::geteuid()
    };
    if is_own { socket.set_read_timeout(Some(PATIENCE)) } else { Err(io::Error::other("it belongs to another user")) }
}

/// The control data of a message that carries one descriptor.
#[repr(C)]
struct Rights {
    header: libc::cmsghdr,
    descriptor: c_int,
}

const RIGHTS_LENGTH: usize = size_of::<libc::cmsghdr>() + size_of::<c_int>();

/// Runs `call` on a message of `details` and `rights`, and returns how many bytes it moved.
fn transfer(
    details: &mut Details,
    rights: &mut Rights,
    call: impl Fn(&mut libc::msghdr) -> isize,
) -> io::Result<usize> {
    let mut bytes = libc::iovec { iov_base: details.as_mut_ptr().cast(), iov_len: size_of::<Details>() };
    // SAFETY: the struct is numbers and pointers.
    let mut message: libc::msghdr = unsafe { std::mem::zeroed() };
    (message.msg_iov, message.msg_iovlen) = (&mut bytes, 1);
    (message.msg_control, message.msg_controllen) = (std::ptr::from_mut(rights).cast(), RIGHTS_LENGTH);
    loop {
        match usize::try_from(call(&mut message)).map_err(|_| io::Error::last_os_error()) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

fn rights(descriptor: c_int) -> Rights {
    let header = libc::cmsghdr { cmsg_len: RIGHTS_LENGTH, cmsg_level: libc::SOL_SOCKET, cmsg_type: libc::SCM_RIGHTS };
    Rights { header, descriptor }
}

fn send(socket: &UnixStream, file: &OwnedFd, mut details: Details) -> io::Result<()> {
    // SAFETY: the message's buffers outlive the call.
    let call = |message: &mut _| unsafe { libc::sendmsg(socket.as_raw_fd(), message, libc::MSG_NOSIGNAL) };
    transfer(&mut details, &mut rights(file.as_raw_fd()), call).map(drop)
}

fn receive(socket: &UnixStream) -> io::Result<Option<(OwnedFd, Details)>> {
    let (mut details, mut rights) = (Details::default(), rights(-1));
    // SAFETY: the message's buffers outlive the call.
    let call = |message: &mut _| unsafe { libc::recvmsg(socket.as_raw_fd(), message, libc::MSG_CMSG_CLOEXEC) };
    let length = transfer(&mut details, &mut rights, call)?;
    // SAFETY: only a descriptor that has just arrived replaces the -1, and nothing else owns it.
    let file = (rights.descriptor >= 0).then(|| unsafe { OwnedFd::from_raw_fd(rights.descriptor) });
    match file {
        Some(file) if length == size_of::<Details>() => Ok(Some((file, details))),
        _ if length == 0 => Ok(None),
        _ => Err(io::Error::other("its answer came with no file")),
    }
}
