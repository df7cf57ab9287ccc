//! What the fuzz targets share.

/// Keeps all work on the fuzzer's thread, so that coverage depends on the input alone.
pub fn use_one_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
}
