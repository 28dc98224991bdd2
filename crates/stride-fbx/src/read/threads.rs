//! Letting ufbx inflate a file's arrays on all cores. That is a third of the time of loading a large one.

#![expect(unsafe_code, reason = "ufbx takes a pool of threads only as C functions")]

use std::ffi::c_void;

use rayon::prelude::*;
use ufbx::{RawThreadPool, ThreadOpts, ThreadPool, ThreadPoolContext, Unsafe};

/// How many bytes ufbx parses ahead of the arrays that it has inflated.
const AHEAD: usize = 8 << 20;

/// `limit` is on ufbx's memory, in bytes.
pub(super) fn options(limit: u64) -> ThreadOpts {
    // ufbx aborts if the limit leaves it no room for its list of tasks.
    if limit < AHEAD as u64 {
        return ThreadOpts::default();
    }
    let pool = RawThreadPool { run_fn: Some(run), wait_fn: Some(wait), ..RawThreadPool::default() };
    // SAFETY: neither function uses the pool's pointer, and every task is over before ufbx waits for it.
    ThreadOpts { pool: ThreadPool::Raw(unsafe { Unsafe::new(pool) }), memory_limit: AHEAD, num_tasks: 0 }
}

unsafe extern "C" fn run(_: *mut c_void, context: ThreadPoolContext, _group: u32, first: u32, count: u32) {
    // SAFETY: ufbx asks for each of these tasks to be run once, on any thread, and its context outlives this call.
    (first..first + count).into_par_iter().for_each(|task| unsafe { ufbx::thread_pool_run_task(context, task) });
}

extern "C" fn wait(_: *mut c_void, _: ThreadPoolContext, _group: u32, _last: u32) {}
