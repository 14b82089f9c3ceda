//! Progress bars, on standard error if that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar that is told the share that is done, and vanishes when it is dropped. It starts no thread.
pub(crate) fn bar(message: &'static str) -> impl FnMut(f32) {
    const STEPS: u64 = 1000;
    let style = ProgressStyle::with_template("{msg:20} {bar:40} {percent:>3}%")
        .expect("the template is sound");
    let bar = ProgressBar::new(STEPS)
        .with_style(style)
        .with_message(message)
        .with_finish(ProgressFinish::AndClear);
    bar.tick();
    move |share| bar.set_position((share * STEPS as f32) as u64)
}
