//! Stream capture: commands become nodes instead of running.
//!
//! Each stream in a capture has a frontier, the nodes that its next command will follow. An event carries a frontier
//! from one stream to another, and draws that one into the capture.

use super::{Graph, GraphMemory, Operation};
use crate::device::Device;
use crate::event::{Event, Point};
use crate::stream::{Command, Role, Stream};
use crate::{Error, Result, ensure, handles};
use parking_lot::{Mutex, MutexGuard};
use rosehip_abi::*;
use rustc_hash::FxHashSet;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static OPEN: Mutex<Vec<Arc<Capture>>> = Mutex::new(Vec::new());
static OPEN_COUNT: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static MODE: Cell<hipStreamCaptureMode> = const { Cell::new(hipStreamCaptureModeGlobal) };
}

pub struct Capture {
    pub id: usize,
    pub graph: Arc<Graph>,
    /// The program gave the graph, and keeps it whatever happens.
    borrowed: bool,
    mode: hipStreamCaptureMode,
    thread: libc::pthread_t,
    state: Mutex<State>,
}

struct State {
    status: hipStreamCaptureStatus,
    /// The stream that began the capture comes first.
    members: Vec<Member>,
}

struct Member {
    stream: Arc<Stream>,
    frontier: Vec<usize>,
    /// The nodes that the program has taken off the frontier.
    dropped: Vec<usize>,
}

#[derive(Clone)]
pub(crate) struct CapturedPoint {
    pub capture: Arc<Capture>,
    frontier: Vec<usize>,
}

fn this_thread() -> libc::pthread_t {
    // SAFETY: the call only returns a number.
    unsafe { libc::pthread_self() }
}

fn check_mode(mode: hipStreamCaptureMode) -> Result {
    ensure!(mode.0 <= hipStreamCaptureModeRelaxed.0, "there is no such capture mode");
    Ok(())
}

pub fn exchange_capture_mode(mode: hipStreamCaptureMode) -> Result<hipStreamCaptureMode> {
    check_mode(mode).map(|()| MODE.replace(mode))
}

pub fn any_capture() -> bool {
    OPEN_COUNT.load(Relaxed) > 0
}

/// Refuses a call whose effect a graph would not replay, if a capture's mode and this thread's forbid it.
pub fn refuse_during_capture() -> Result {
    if !any_capture() || MODE.get() == hipStreamCaptureModeRelaxed {
        return Ok(());
    }
    let open = OPEN.lock().clone();
    let forbids = |capture: &&Arc<Capture>| match capture.mode {
        hipStreamCaptureModeRelaxed => false,
        mode => capture.thread == this_thread() || [mode, MODE.get()] == [hipStreamCaptureModeGlobal; 2],
    };
    let spoiled = open.iter().filter(forbids).map(|capture| capture.invalidate()).count();
    ensure!(spoiled == 0, hipErrorStreamCaptureUnsupported, "the call is not allowed while a stream is captured");
    Ok(())
}

impl State {
    fn member(&mut self, stream: &Stream) -> Result<&mut Member> {
        let member = self.members.iter_mut().find(|member| std::ptr::eq(&*member.stream, stream));
        member.ok_or(Error::new(hipErrorIllegalState, "the stream is not capturing"))
    }

    fn frontier(&mut self, stream: &Stream) -> Result<&mut Vec<usize>> {
        Ok(&mut self.member(stream)?.frontier)
    }
}

fn widen(frontier: &mut Vec<usize>, nodes: &[usize]) {
    let mut known: FxHashSet<_> = frontier.iter().copied().collect();
    frontier.extend(nodes.iter().filter(|&&node| known.insert(node)));
}

impl Capture {
    pub fn begin(
        stream: &Arc<Stream>,
        mode: hipStreamCaptureMode,
        into: Option<(Arc<Graph>, &[hipGraphNode_t])>,
    ) -> Result {
        ensure!(stream.role != Role::Null, hipErrorStreamCaptureUnsupported, "the null stream cannot be captured");
        check_mode(mode)?;
        ensure!(stream.capture().is_none(), hipErrorIllegalState, "the stream is already capturing");
        let borrowed = into.is_some();
        let (graph, after) = into.unwrap_or_else(|| (Graph::create(), &[]));
        let members = vec![Member { stream: stream.clone(), frontier: graph.members(after)?, dropped: Vec::new() }];
        let state = Mutex::new(State { status: hipStreamCaptureStatusActive, members });
        let capture = Arc::new(Self { id: handles::fresh(), graph, borrowed, mode, thread: this_thread(), state });
        OPEN.lock().push(capture.clone());
        OPEN_COUNT.fetch_add(1, Relaxed);
        stream.set_capture(Some(capture));
        Ok(())
    }

    pub fn of(stream: &Stream) -> Result<Arc<Self>> {
        stream.capture().ok_or(Error::new(hipErrorIllegalState, "the stream is not capturing"))
    }

    pub fn status(&self) -> hipStreamCaptureStatus {
        self.state.lock().status
    }

    pub(crate) fn is_open(&self) -> bool {
        self.status() != hipStreamCaptureStatusNone
    }

    pub(crate) fn invalidate(&self) {
        let mut state = self.state.lock();
        if state.status == hipStreamCaptureStatusActive {
            state.status = hipStreamCaptureStatusInvalidated;
        }
    }

    fn active(&self) -> Result<MutexGuard<'_, State>> {
        let state = self.state.lock();
        let active = state.status == hipStreamCaptureStatusActive;
        ensure!(active, hipErrorStreamCaptureInvalidated, "an earlier error has spoiled the capture");
        Ok(state)
    }

    pub(crate) fn add(&self, stream: &Stream, command: Command) -> Result {
        match &command {
            Command::Copy(copy) if copy.extent.is_empty() => Ok(()),
            Command::Fill(fill) if fill.extent.is_empty() => Ok(()),
            _ => self.add_operation(stream, command.into()),
        }
    }

    /// Adds a node that allocates, and gives the address.
    pub(crate) fn allocate(&self, stream: &Stream, device: &'static Device, size: usize) -> Result<usize> {
        let after = self.active()?.frontier(stream)?.clone();
        let memory = self.graph.recycle(device, size, &after).map_or_else(|| GraphMemory::new(device, size), Ok)?;
        self.add(stream, Command::Allocate(memory.clone())).map(|()| memory.address())
    }

    pub fn add_operation(&self, stream: &Stream, operation: Operation) -> Result {
        let mut state = self.active()?;
        let frontier = state.frontier(stream)?;
        let after: Vec<_> = frontier.iter().map(|&node| node as hipGraphNode_t).collect();
        *frontier = vec![self.graph.add(&after, operation)?.handle];
        Ok(())
    }

    pub(crate) fn record(self: Arc<Self>, stream: &Stream, event: &Event) -> Result {
        let frontier = self.active()?.frontier(stream)?.clone();
        event.set(Point::Captured(CapturedPoint { capture: self, frontier }));
        Ok(())
    }

    /// The address and length of a stream's frontier, which last until its next command.
    pub fn frontier(&self, stream: &Stream) -> Result<(*const hipGraphNode_t, usize)> {
        let mut state = self.state.lock();
        let frontier = state.frontier(stream)?;
        Ok((if frontier.is_empty() { std::ptr::null() } else { frontier.as_ptr().cast() }, frontier.len()))
    }

    pub fn change_frontier(&self, stream: &Stream, nodes: &[hipGraphNode_t], replace: bool) -> Result {
        let nodes = self.graph.members(nodes)?;
        let mut state = self.active()?;
        let Member { frontier, dropped, .. } = state.member(stream)?;
        if replace {
            dropped.append(frontier);
        }
        widen(frontier, &nodes);
        Ok(())
    }

    fn began_on(&self, stream: &Stream) -> bool {
        self.state.lock().members.first().is_some_and(|origin| std::ptr::eq(&*origin.stream, stream))
    }

    /// Takes out a stream that is being destroyed. The capture cannot outlive the stream that began it.
    pub(crate) fn leave(&self, stream: &Stream) {
        if self.began_on(stream) {
            self.close();
            self.discard();
        } else {
            self.state.lock().members.retain(|member| !std::ptr::eq(&*member.stream, stream));
            stream.set_capture(None);
        }
    }

    fn close(&self) -> State {
        let closed = State { status: hipStreamCaptureStatusNone, members: Vec::new() };
        let state = std::mem::replace(&mut *self.state.lock(), closed);
        state.members.iter().for_each(|member| member.stream.set_capture(None));
        OPEN_COUNT.fetch_sub(OPEN.lock().extract_if(.., |open| open.id == self.id).count(), Relaxed);
        state
    }

    fn discard(&self) {
        if !self.borrowed {
            self.graph.retire();
        }
    }

    pub fn end(&self, stream: &Stream) -> Result<&Graph> {
        ensure!(self.began_on(stream), hipErrorStreamCaptureUnmatched, "the capture began on another stream");
        let allowed = self.mode == hipStreamCaptureModeRelaxed || self.thread == this_thread();
        ensure!(allowed, hipErrorStreamCaptureWrongThread, "the capture began on another thread");
        self.check(&self.close()).inspect_err(|_| self.discard()).map(|()| &*self.graph)
    }

    /// Every other stream's work must lead to the first stream's, or have done so before its frontier was replaced.
    fn check(&self, state: &State) -> Result {
        let active = state.status == hipStreamCaptureStatusActive;
        ensure!(active, hipErrorStreamCaptureInvalidated, "an earlier error has spoiled the capture");
        let last = [&state.members[0].frontier[..], &state.members[0].dropped].concat();
        let joined: FxHashSet<_> = self.graph.ancestors(&last, 0).collect();
        let all_joined =
            state.members[1..].iter().flat_map(|member| &member.frontier).all(|node| joined.contains(node));
        ensure!(
            all_joined,
            hipErrorStreamCaptureUnjoined,
            "a stream that was drawn into the capture has not rejoined it"
        );
        Ok(())
    }
}

impl CapturedPoint {
    /// Makes a stream's later commands follow this point.
    pub fn join(&self, stream: &Arc<Stream>) -> Result {
        let capture = &self.capture;
        if stream.role == Role::Null {
            capture.invalidate();
            return Err(Error::new(hipErrorStreamCaptureImplicit, "the null stream cannot join a capture"));
        }
        let current = stream.capture();
        if let Some(other) = current.as_ref().filter(|other| other.id != capture.id) {
            other.invalidate();
            capture.invalidate();
            return Err(Error::new(hipErrorStreamCaptureMerge, "the event and the stream are in different captures"));
        }
        let mut state = capture.active()?;
        if current.is_none() {
            state.members.push(Member { stream: stream.clone(), frontier: Vec::new(), dropped: Vec::new() });
            stream.set_capture(Some(capture.clone()));
        }
        widen(state.frontier(stream)?, &self.frontier);
        Ok(())
    }
}
