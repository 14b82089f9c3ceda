//! The processor's float mode: its rounding, its treatment of denormals, and which exceptions trap.
//!
//! Engines change that mode, and it belongs to the thread. So each public call and each job begins with
//! [`FloatMode::enter`], and each callback to the host goes through [`FloatMode::as_host`].

use std::cell::Cell;
use std::hint::black_box;
use std::marker::PhantomData;

use registers::Registers;

thread_local! {
    /// The host's mode and flags while this thread runs our code, and `None` while it runs the host's.
    static HOST: Cell<Option<Registers>> = const { Cell::new(None) };
}

/// While this lives, the thread rounds to nearest, keeps denormals and traps on nothing. Dropping it gives the host
/// its mode and its exception flags back.
#[must_use = "the mode lasts until this is dropped"]
pub struct FloatMode {
    is_outermost: bool,
    stays_on_its_thread: PhantomData<*const ()>,
}

// The compiler does not know that arithmetic depends on the mode. Each switch is therefore a call that is never
// inlined, across which it moves no access to memory.
impl FloatMode {
    /// Switches to the default mode, unless an outer call has.
    #[inline(never)]
    pub fn enter() -> Self {
        let is_outermost = HOST.get().is_none();
        if is_outermost {
            let host = Registers::read();
            HOST.set(Some(host));
            if !host.has_default_mode() {
                Registers::DEFAULT.write();
            }
        }
        Self {
            is_outermost,
            stays_on_its_thread: PhantomData,
        }
    }

    /// Runs a callback in the mode and with the flags that the host called us with. What it does to those lasts until
    /// it returns.
    #[inline]
    pub fn as_host<T>(callback: impl FnOnce() -> T) -> T {
        let _resume = Resume(leave());
        black_box(black_box(callback)())
    }
}

impl Drop for FloatMode {
    #[inline(never)]
    fn drop(&mut self) {
        if self.is_outermost {
            leave();
        }
    }
}

/// Gives the thread back to the host, and returns the host's registers. `None` if the host has it already.
#[inline(never)]
fn leave() -> Option<Registers> {
    let host = HOST.take()?;
    if Registers::read() != host {
        host.write();
    }
    Some(host)
}

/// Takes the thread back when a callback returns or unwinds.
struct Resume(Option<Registers>);

impl Drop for Resume {
    #[inline(never)]
    fn drop(&mut self) {
        HOST.set(self.0);
        if self.0.is_some() && !Registers::read().has_default_mode() {
            Registers::DEFAULT.write();
        }
    }
}

#[cfg(all(
    any(target_arch = "x86_64", target_arch = "x86"),
    target_feature = "sse"
))]
#[expect(unsafe_code, reason = "only assembly reaches the register")]
mod registers {
    use std::arch::asm;

    /// MXCSR. Nothing of ours uses the x87 unit, which has a mode of its own.
    #[derive(Clone, Copy, PartialEq)]
    pub(super) struct Registers(u32);

    impl Registers {
        /// All six exceptions are masked, and every other bit is clear.
        pub(super) const DEFAULT: Self = Self(0x1f80);
        const EXCEPTION_FLAGS: u32 = 0x3f;

        pub(super) fn read() -> Self {
            let mut bits = 0_u32;
            // SAFETY: it writes the four bytes of `bits`, and nothing else.
            unsafe {
                asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags))
            };
            Self(bits)
        }

        pub(super) fn write(self) {
            // SAFETY: the value is the default or one that the register held, so no reserved bit is set.
            unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const self.0, options(nostack)) };
        }

        pub(super) fn has_default_mode(self) -> bool {
            self.0 & !Self::EXCEPTION_FLAGS == Self::DEFAULT.0
        }
    }
}

#[cfg(target_arch = "aarch64")]
#[expect(unsafe_code, reason = "only assembly reaches the registers")]
mod registers {
    use std::arch::asm;

    #[derive(Clone, Copy, PartialEq)]
    pub(super) struct Registers {
        /// FPCR, which has the mode.
        control: u64,
        /// FPSR, which has the exception flags.
        status: u64,
    }

    impl Registers {
        pub(super) const DEFAULT: Self = Self {
            control: 0,
            status: 0,
        };

        pub(super) fn read() -> Self {
            let control;
            let status;
            // SAFETY: any program may read these two registers.
            unsafe {
                asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) control, out(reg) status, options(nostack))
            };
            Self { control, status }
        }

        pub(super) fn write(self) {
            // SAFETY: the values are the defaults or ones that the registers held.
            unsafe {
                asm!("msr fpcr, {}", "msr fpsr, {}", in(reg) self.control, in(reg) self.status, options(nostack))
            };
        }

        pub(super) fn has_default_mode(self) -> bool {
            self.control == Self::DEFAULT.control
        }
    }
}

/// On other processors the mode is left alone.
#[cfg(not(any(
    all(
        any(target_arch = "x86_64", target_arch = "x86"),
        target_feature = "sse"
    ),
    target_arch = "aarch64"
)))]
mod registers {
    #[derive(Clone, Copy, PartialEq)]
    pub(super) struct Registers;

    impl Registers {
        pub(super) const DEFAULT: Self = Self;

        pub(super) fn read() -> Self {
            Self
        }

        pub(super) fn write(self) {}

        pub(super) fn has_default_mode(self) -> bool {
            true
        }
    }
}
