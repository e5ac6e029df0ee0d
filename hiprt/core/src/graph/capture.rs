//! Stream capture: commands become nodes instead of running.
//!
//! Each stream in a capture has a frontier, the nodes that its next command will follow. An event carries a frontier
//! from one stream to another, and draws that one into the capture.

use super::{Action, Graph, GraphMemory, Operation};
use crate::device::Device;
use crate::lock::{self, Mutex, MutexGuard};
use crate::sessions::{self, Session};
use crate::stream::{Command, Recorder, Role, Stream};
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use rustc_hash::FxHashSet;
use std::any::Any;
use std::sync::Arc;

pub struct Capture {
    pub session: Arc<Session>,
    pub graph: Arc<Graph>,
    /// The program gave the graph, and keeps it whatever happens.
    borrowed: bool,
    state: Mutex<State, { lock::CAPTURE }>,
}

#[derive(Default)]
struct State {
    /// The stream that began the capture comes first.
    members: Vec<Member>,
}

struct Member {
    stream: Arc<Stream>,
    frontier: Vec<usize>,
    /// The nodes that the program has taken off the frontier.
    dropped: Vec<usize>,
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

fn require_active(status: hipStreamCaptureStatus) -> Result {
    let is_active = status == hipStreamCaptureStatusActive;
    ensure!(is_active, hipErrorStreamCaptureInvalidated, "an earlier error has spoiled the capture");
    Ok(())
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
        sessions::check_mode(mode)?;
        ensure!(!stream.is_capturing(), hipErrorIllegalState, "the stream is already capturing");
        let borrowed = into.is_some();
        let (graph, after) = into.unwrap_or_else(|| (Graph::create(), &[]));
        let members = vec![Member { stream: stream.clone(), frontier: graph.members(after)?, dropped: Vec::new() }];
        let state = Mutex::new(State { members });
        stream.set_recorder(Some(Arc::new(Self { session: Session::open(mode), graph, borrowed, state })));
        Ok(())
    }

    /// The capture that a stream is in.
    pub fn find(stream: &Stream) -> Option<Arc<Self>> {
        (stream.recorder()? as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    pub fn of(stream: &Stream) -> Result<Arc<Self>> {
        Self::find(stream).ok_or(Error::new(hipErrorIllegalState, "the stream is not capturing"))
    }

    fn active(&self) -> Result<MutexGuard<'_, State, { lock::CAPTURE }>> {
        let state = self.state.lock();
        require_active(self.session.status()).map(|()| state)
    }

    pub(crate) fn add_action(&self, stream: &Stream, action: Action) -> Result {
        match &action {
            Action::Run(Command::Copy(copy)) if copy.extent.is_empty() => Ok(()),
            Action::Run(Command::Fill(fill)) if fill.extent.is_empty() => Ok(()),
            _ => self.add_operation(stream, action.into()),
        }
    }

    /// Adds a node that allocates, and gives the address.
    pub(crate) fn allocate(&self, stream: &Stream, device: &'static Device, size: usize) -> Result<usize> {
        let after = self.position(stream)?;
        let memory = self.graph.recycle(device, size, &after).map_or_else(|| GraphMemory::new(device, size), Ok)?;
        self.add_action(stream, Action::Allocate(memory.clone())).map(|()| memory.address())
    }

    /// Adds a node that frees what a node of some graph allocates.
    pub(crate) fn free(&self, stream: &Stream, address: usize) -> Result {
        self.add_action(stream, Action::Free(GraphMemory::get(address)?))
    }

    pub fn add_operation(&self, stream: &Stream, operation: Operation) -> Result {
        let mut state = self.active()?;
        let frontier = state.frontier(stream)?;
        let after: Vec<_> = frontier.iter().map(|&node| node as hipGraphNode_t).collect();
        *frontier = vec![self.graph.add(&after, operation)?.handle];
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

    /// Returns the status and the members that it had.
    fn close(&self) -> (hipStreamCaptureStatus, State) {
        let mut state = self.state.lock();
        state.members.iter().for_each(|member| member.stream.set_recorder(None));
        (self.session.close(), std::mem::take(&mut *state))
    }

    fn discard(&self) {
        if !self.borrowed {
            self.graph.retire();
        }
    }

    pub fn end(&self, stream: &Stream) -> Result<&Graph> {
        ensure!(self.began_on(stream), hipErrorStreamCaptureUnmatched, "the capture began on another stream");
        let allowed = self.session.may_end_on_this_thread();
        ensure!(allowed, hipErrorStreamCaptureWrongThread, "the capture began on another thread");
        let (status, state) = self.close();
        require_active(status).and_then(|()| self.check(&state)).inspect_err(|_| self.discard()).map(|()| &*self.graph)
    }

    /// Every other stream's work must lead to the first stream's, or have done so before its frontier was replaced.
    fn check(&self, state: &State) -> Result {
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

impl Recorder for Capture {
    fn session(&self) -> &Session {
        &self.session
    }

    fn add(&self, stream: &Stream, command: Command) -> Result {
        self.add_action(stream, Action::Run(command))
    }

    fn position(&self, stream: &Stream) -> Result<Vec<usize>> {
        Ok(self.active()?.frontier(stream)?.clone())
    }

    fn join(self: Arc<Self>, stream: &Arc<Stream>, position: &[usize]) -> Result {
        if stream.role == Role::Null {
            self.session.invalidate();
            return Err(Error::new(hipErrorStreamCaptureImplicit, "the null stream cannot join a capture"));
        }
        let current = stream.recorder();
        if let Some(other) = current.as_ref().filter(|other| other.session().id != self.session.id) {
            other.session().invalidate();
            self.session.invalidate();
            return Err(Error::new(hipErrorStreamCaptureMerge, "the event and the stream are in different captures"));
        }
        let mut state = self.active()?;
        if current.is_none() {
            state.members.push(Member { stream: stream.clone(), frontier: Vec::new(), dropped: Vec::new() });
            stream.set_recorder(Some(self.clone()));
        }
        widen(state.frontier(stream)?, position);
        Ok(())
    }

    /// The capture cannot outlive the stream that began it.
    fn leave(&self, stream: &Stream) {
        if self.began_on(stream) {
            self.close();
            self.discard();
        } else {
            self.state.lock().members.retain(|member| !std::ptr::eq(&*member.stream, stream));
            stream.set_recorder(None);
        }
    }
}
