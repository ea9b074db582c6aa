//! Frees a warden of the memory that it inherits from its host. Otherwise each of hundreds of
//! wardens would keep its own copy of every page that the host changes or frees later.

#![allow(unsafe_code)]

use procfs::ProcResult;
use procfs::process::{MMPermissions, MMapPath, Process};
use std::cmp::Reverse;
use std::ffi::CStr;
use std::ops::Range;

/// The largest are freed. A fixed number fits on the stack, which outlives the heap.
const MAX_REGIONS: usize = 512;

pub struct HostMemory {
    /// The heaps and the other threads' stacks, as start and end. Unused entries are empty.
    regions: [(usize, usize); MAX_REGIONS],
    /// The command line and the environment.
    arguments: Range<usize>,
}

impl HostMemory {
    /// Call this on the thread that will fork. A warden needs no region that changes before
    /// the fork.
    pub fn survey() -> ProcResult<HostMemory> {
        let host = Process::myself()?;
        let stat = host.stat()?;
        // The list is unreadable if a mapped file's name is not UTF-8. That only costs memory.
        let mut maps = host.maps().map_or_else(|_| Vec::new(), |maps| maps.0);
        // SAFETY: it only returns an address.
        let thread_local = unsafe { libc::__errno_location() };
        let needed = [(&raw const stat).addr() as u64, thread_local.addr() as u64];
        maps.retain(|map| {
            let is_data = match &map.pathname {
                MMapPath::Anonymous | MMapPath::Heap | MMapPath::Stack => true,
                MMapPath::Other(name) => name.starts_with("anon:"),
                _ => false,
            };
            let is_needed = needed
                .iter()
                .any(|at| (map.address.0..map.address.1).contains(at));
            is_data
                && !is_needed
                && map
                    .perms
                    .contains(MMPermissions::WRITE | MMPermissions::PRIVATE)
        });
        maps.sort_by_key(|map| Reverse(map.address.1 - map.address.0));
        let mut regions = [(0, 0); MAX_REGIONS];
        for (region, map) in regions.iter_mut().zip(maps) {
            *region = (map.address.0 as usize, map.address.1 as usize);
        }
        let arguments = match (stat.arg_start, stat.arg_end, stat.env_start, stat.env_end) {
            (Some(start @ 1..), Some(end), Some(next), Some(last)) => {
                start as usize..(if next == end { last } else { end }) as usize
            }
            _ => 0..0,
        };
        Ok(HostMemory { regions, arguments })
    }

    /// Frees all but this thread's stack and thread-local storage. It also replaces the command line
    /// with `title` and erases the environment: a kill by the host's command line must spare the
    /// warden, and neither should show the broker's password.
    ///
    /// # Safety
    ///
    /// Only in a forked child, which afterwards reads zeros in its heap and in its statics.
    pub unsafe fn release(&self, title: &CStr) {
        // Copies on the stack, as `self` is on the heap.
        let (regions, arguments) = std::hint::black_box((self.regions, self.arguments.clone()));
        for &(start, end) in regions.iter().take_while(|(start, end)| start < end) {
            let region = std::ptr::with_exposed_provenance_mut(start);
            // SAFETY: the caller's promise.
            unsafe { libc::madvise(region, end - start, libc::MADV_DONTNEED) };
        }
        let title = title.to_bytes();
        if arguments.len() > title.len() {
            let start: *mut u8 = std::ptr::with_exposed_provenance_mut(arguments.start);
            // SAFETY: the kernel put these strings at the top of the main thread's stack.
            unsafe {
                start.write_bytes(0, arguments.len());
                start.copy_from_nonoverlapping(title.as_ptr(), title.len());
            }
        }
    }
}
