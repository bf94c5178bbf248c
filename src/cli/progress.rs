//! How far a long job has come.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// One line on stderr, if that is a terminal. It clears itself when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(label: &'static str) -> Self {
        let style = ProgressStyle::with_template("{prefix} {bar:30} {pos}/{len}, {eta} left")
            .expect("a valid template");
        Self(
            ProgressBar::no_length()
                .with_style(style)
                .with_prefix(label)
                .with_finish(ProgressFinish::AndClear),
        )
    }

    pub fn show(&self, done: usize, total: usize) {
        self.0.set_length(total as u64);
        self.0.set_position(done as u64);
    }
}

/// The estimate of the time left is the only caller. With it defined here, no command has the maths
/// library to load.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[unsafe(no_mangle)]
extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}
