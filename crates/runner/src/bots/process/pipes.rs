//! A bot's stdin, stdout and stderr. Nothing here blocks for longer than it is told to.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::io::{self, ErrorKind, Read, Write};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout};
use std::time::{Duration, Instant};

/// More than this in one move is a flood.
const MAX_STDOUT: usize = 16 << 10;
const MAX_STDERR: usize = 1 << 20;
/// This much of stderr is kept as debug text.
const KEPT_BYTES: usize = 8 << 10;

pub struct Pipes {
    stdin: ChildStdin,
    stdout: ChildStdout,
    /// `None` once the bot has closed it.
    stderr: Option<ChildStderr>,
    /// What it has printed that has not been taken for an answer.
    pub output: Vec<u8>,
    pub has_closed_stdout: bool,
    /// How much the bot has written to stderr in this move.
    pub stderr_bytes: usize,
    stderr_tail: Vec<u8>,
    buffer: Box<[u8; 8192]>,
}

impl Pipes {
    pub fn of(child: &mut Child) -> io::Result<Pipes> {
        let (stdin, stdout) = (child.stdin.take())
            .zip(child.stdout.take())
            .ok_or(ErrorKind::BrokenPipe)?;
        // A bot that does not read must not block its worker.
        rustix::io::ioctl_fionbio(&stdin, true)?;
        Ok(Pipes {
            stdin,
            stdout,
            stderr: child.stderr.take(),
            output: Vec::new(),
            has_closed_stdout: false,
            stderr_bytes: 0,
            stderr_tail: Vec::new(),
            buffer: Box::new([0; _]),
        })
    }

    /// Writes what fits, and leaves the rest in `request`.
    pub fn send(&mut self, request: &mut &[u8]) {
        if request.is_empty() {
            return;
        }
        match self.stdin.write(request) {
            Ok(written) => *request = &request[written..],
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            // The bot has gone, as its stdout is about to show.
            Err(_) => *request = &[],
        }
    }

    /// Waits for output or for room in stdin, and says whether there was output.
    pub fn receive(&mut self, has_more_to_send: bool, timeout: Duration) -> bool {
        let unused = || PollFd::new(&self.stdout, PollFlags::empty());
        let mut pipes = [
            PollFd::new(&self.stdout, PollFlags::IN),
            (self.stderr.as_ref()).map_or_else(unused, |stderr| PollFd::new(stderr, PollFlags::IN)),
            match has_more_to_send {
                true => PollFd::new(&self.stdin, PollFlags::OUT),
                false => unused(),
            },
        ];
        let _ = poll(&mut pipes, Timespec::try_from(timeout).ok().as_ref());
        let [on_stdout, on_stderr, _] = pipes.map(|pipe| !pipe.revents().is_empty());
        if on_stdout {
            let count = self.stdout.read(&mut self.buffer[..]).unwrap_or(0);
            self.output.extend_from_slice(&self.buffer[..count]);
            self.has_closed_stdout = count == 0;
        }
        if on_stderr {
            self.read_stderr();
        }
        on_stdout || on_stderr
    }

    fn read_stderr(&mut self) {
        let count = (self.stderr.as_mut())
            .and_then(|stderr| stderr.read(&mut self.buffer[..]).ok())
            .unwrap_or(0);
        self.stderr.take_if(|_| count == 0);
        self.stderr_bytes += count;
        self.stderr_tail.extend_from_slice(&self.buffer[..count]);
        let excess = self.stderr_tail.len().saturating_sub(KEPT_BYTES);
        self.stderr_tail.drain(..excess);
    }

    /// Reads stderr until it ends or has been silent at `deadline`. Returns whether it has ended.
    pub fn drain_stderr(&mut self, deadline: Instant) -> bool {
        while let Some(stderr) = self.stderr.as_ref().filter(|_| !self.floods_stderr()) {
            let timeout = Timespec::try_from(deadline.saturating_duration_since(Instant::now()));
            if poll(
                &mut [PollFd::new(stderr, PollFlags::IN)],
                timeout.ok().as_ref(),
            ) != Ok(1)
            {
                break;
            }
            self.read_stderr();
        }
        self.stderr.is_none()
    }

    /// The last `bytes` that it has written to stderr since this was last called.
    pub fn take_stderr(&mut self, bytes: usize) -> String {
        self.drain_stderr(Instant::now());
        let tail = std::mem::take(&mut self.stderr_tail);
        let tail = String::from_utf8_lossy(&tail[tail.len().saturating_sub(bytes)..]);
        tail.trim_end().to_owned()
    }

    pub fn floods_stdout(&self) -> bool {
        self.output.len() > MAX_STDOUT
    }

    pub fn floods_stderr(&self) -> bool {
        self.stderr_bytes > MAX_STDERR
    }

    pub fn can_read_more(&self) -> bool {
        !self.has_closed_stdout && !self.floods_stdout() && !self.floods_stderr()
    }
}
