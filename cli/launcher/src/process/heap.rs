//! Making a thread's heap cheap to grow.

use std::hint;

/// The largest block that glibc can be brought to put in a heap.
const LARGEST_BLOCK: usize = 31 << 20;

/// glibc grows a thread's heap by one system call for each page, unless the heap was larger before.
///
/// So two blocks are allocated and freed, untouched. The first is mapped by itself, and freeing it raises
/// the size from which glibc maps blocks. The second then fits under that size, and grows the heap at once.
pub fn prepare() {
    hint::black_box(Vec::<u8>::with_capacity(LARGEST_BLOCK + (1 << 19)));
    ask_for_huge_pages(hint::black_box(&mut Vec::with_capacity(LARGEST_BLOCK)));
}

/// The advice outlasts the block. Faults on small pages would take a fifth of a command's time.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "there is no safe way to advise the kernel about the heap")]
fn ask_for_huge_pages(block: &mut Vec<u8>) {
    const HUGE_PAGE: usize = 2 << 20;
    let block = block.spare_capacity_mut();
    let skipped = block.as_ptr().align_offset(HUGE_PAGE);
    let len = (block.len() - skipped) / HUGE_PAGE * HUGE_PAGE;
    let (start, advice) = (block[skipped..].as_mut_ptr().cast(), rustix::mm::Advice::LinuxHugepage);
    // SAFETY: the range is page-aligned and within our own block, and this advice changes no contents.
    _ = unsafe { rustix::mm::madvise(start, len, advice) };
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: &mut Vec<u8>) {}
