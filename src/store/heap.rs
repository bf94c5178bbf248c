//! A process that opens the store touches some hundred pages of fresh memory, and lives a few
//! milliseconds. Having the kernel map them in one call, not in a fault each, saves a twentieth of that.

use std::sync::Once;

const BYTES: usize = 384 << 10;
/// Blocks up to this size come from the heap, which keeps as much when they are freed.
const KEPT_BYTES: libc::c_int = 4 << 20;
/// A multiple of every page size.
const ALIGNMENT: usize = 64 << 10;

/// It changes only the speed, so a failure, as on Linux before 5.14, is of no matter.
pub fn prepare() {
    static PREPARED: Once = Once::new();
    PREPARED.call_once(|| {
        // SAFETY: these only set limits of the allocator.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, KEPT_BYTES);
            libc::mallopt(libc::M_TRIM_THRESHOLD, KEPT_BYTES);
        }
        let mut block: Vec<u8> = Vec::with_capacity(BYTES + ALIGNMENT);
        let start = block.as_mut_ptr().map_addr(|address| address.next_multiple_of(ALIGNMENT));
        // SAFETY: the range lies within `block`, and this advice changes no byte of it.
        unsafe { libc::madvise(start.cast(), BYTES, libc::MADV_POPULATE_WRITE) };
    });
}
