//! Everything that is read or written through a pointer of the host's.
//!
//! Each function here checks what can be checked. The rest is the promise that the header asks of the host: a pointer
//! that is not null points to as much as its type, its `struct_size` or its count says.

use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::MaybeUninit;

use crate::ffi::status::{Failure, guard, pop_status};

/// The most rows in one array, and the most bytes in one struct or from one row to the next.
const MOST_ROWS: usize = 1 << 27;
const MOST_BYTES: usize = 1 << 20;

/// False if zero, and true otherwise.
pub type pop_bool = u8;

/// One field of each row of an array of yours, so that you need not repack it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct pop_column {
    /// The field of the first row. It need not be aligned, and may be null if there are no rows.
    pub data: *const c_void,
    /// Bytes from one row to the next, or zero if the values lie side by side.
    pub stride: usize,
}

/// Rows that Populace owns. Read them with `POP_ROW`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct pop_array {
    /// The first row.
    pub data: *const c_void,
    /// How many there are.
    pub count: usize,
    /// Bytes from one to the next.
    pub stride: usize,
}

impl pop_array {
    pub(crate) fn of<T>(rows: &[T]) -> Self {
        Self {
            data: rows.as_ptr().cast(),
            count: rows.len(),
            stride: size_of::<T>(),
        }
    }
}

/// Bytes that you own, until you give them to `pop_bytes_free`. A zero follows them, so text can be used as it is.
#[repr(C)]
pub struct pop_bytes {
    /// The first byte.
    pub data: *mut u8,
    /// How many there are, without the zero.
    pub length: usize,
}

impl pop_bytes {
    pub(crate) fn of(bytes: impl Into<Vec<u8>>) -> Self {
        let mut bytes = bytes.into();
        bytes.reserve_exact(1);
        bytes.push(0);
        Self {
            length: bytes.len() - 1,
            data: Box::into_raw(bytes.into_boxed_slice()).cast(),
        }
    }
}

/// Frees `bytes`, and empties them. They may be empty already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_bytes_free(bytes: *mut pop_bytes) -> pop_status {
    guard(|| {
        let empty = pop_bytes {
            data: std::ptr::null_mut(),
            length: 0,
        };
        let pop_bytes { data, length } = std::mem::replace(borrow_mut(bytes, "bytes")?, empty);
        if !data.is_null() {
            drop(Box::from_raw(std::ptr::slice_from_raw_parts_mut(
                data,
                length + 1,
            )));
        }
        Ok(())
    })
}

fn check<T>(pointer: *const T, name: &str) -> Result<(), Failure> {
    match pointer {
        _ if pointer.is_null() => Err(Failure::null(name)),
        _ if !pointer.is_aligned() => Err(Failure::invalid(name, "the pointer is not aligned")),
        _ => Ok(()),
    }
}

pub(crate) unsafe fn borrow<'a, T>(pointer: *const T, name: &str) -> Result<&'a T, Failure> {
    check(pointer, name).map(|()| &*pointer)
}

pub(crate) unsafe fn borrow_mut<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T, Failure> {
    check(pointer, name).map(|()| &mut *pointer)
}

/// A place for an output. Take it before doing the work, so that a bad pointer changes nothing.
pub(crate) unsafe fn out<'a, T>(
    pointer: *mut T,
    name: &str,
) -> Result<&'a mut MaybeUninit<T>, Failure> {
    borrow_mut(pointer.cast(), name)
}

/// The same, for an output that the host may not want.
pub(crate) unsafe fn optional_out<T>(
    pointer: *mut T,
    name: &str,
) -> Result<impl FnOnce(T), Failure> {
    if !pointer.is_null() {
        check(pointer, name)?;
    }
    Ok(move |value| {
        if !pointer.is_null() {
            pointer.write(value)
        }
    })
}

/// Gives the host a new handle.
pub(crate) fn handle<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

/// Destroys a handle, unless it is null.
pub(crate) unsafe fn destroy<T>(handle: *mut T) -> pop_status {
    guard(|| {
        if !handle.is_null() {
            drop(Box::from_raw(borrow_mut(handle, "the handle")?));
        }
        Ok(())
    })
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str, Failure> {
    check(pointer, name)?;
    CStr::from_ptr(pointer)
        .to_str()
        .map_err(|_| Failure::invalid(name, "the text is not UTF-8"))
}

/// The same, for a text that is empty if it is null.
pub(crate) unsafe fn optional_text<'a>(
    pointer: *const c_char,
    name: &str,
) -> Result<&'a str, Failure> {
    if pointer.is_null() {
        Ok("")
    } else {
        text(pointer, name)
    }
}

/// `text` for C, up to any zero in it.
pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

pub(crate) unsafe fn bytes<'a>(
    data: *const c_void,
    length: usize,
    name: &str,
) -> Result<&'a [u8], Failure> {
    match length {
        0 => Ok(&[]),
        _ if length > u32::MAX as usize => Err(Failure::invalid(
            name,
            format!("the length {length} is over 4 GB"),
        )),
        _ => check(data, name).map(|()| std::slice::from_raw_parts(data.cast(), length)),
    }
}

pub(crate) unsafe fn vector(pointer: *const f32, name: &str) -> Result<[f32; 3], Failure> {
    borrow(pointer.cast(), name).copied()
}

/// A place for up to `capacity` rows, and for the count of all that there are.
pub(crate) unsafe fn list_out<T, I: Iterator<Item = T>>(
    rows: *mut T,
    capacity: usize,
    count: *mut usize,
) -> Result<impl FnOnce(I), Failure> {
    let count = out(count, "count")?;
    if capacity > 0 {
        check(rows, "the array")?;
    }
    Ok(move |mut items: I| {
        let mut written = 0;
        for item in items.by_ref().take(capacity) {
            rows.add(written).write(item);
            written += 1;
        }
        count.write(written + items.count());
    })
}

impl pop_column {
    pub(crate) fn of<T>(rows: &[T]) -> Self {
        Self {
            data: rows.as_ptr().cast(),
            stride: size_of::<T>(),
        }
    }

    /// The first `count` values. Any bits must be a valid `T`.
    pub(crate) unsafe fn read<T: Copy>(
        self,
        count: usize,
        name: &str,
    ) -> Result<impl Iterator<Item = T> + use<T>, Failure> {
        let stride = if self.stride == 0 {
            size_of::<T>()
        } else {
            self.stride
        };
        if count > MOST_ROWS || count.checked_mul(stride).is_none() {
            return Err(Failure::invalid(
                name,
                format!("{count} rows are too many: the limit is {MOST_ROWS}"),
            ));
        } else if count > 0 && !(size_of::<T>()..=MOST_BYTES).contains(&stride) {
            let cause = format!(
                "the stride {stride} is out of range: expected 0, or {} to {MOST_BYTES}",
                size_of::<T>()
            );
            return Err(Failure::invalid(name, cause));
        } else if count > 0 {
            check(self.data, name)?;
        }
        Ok((0..count).map(move |row| {
            self.data
                .byte_add(row * stride)
                .cast::<T>()
                .read_unaligned()
        }))
    }
}

/// A struct that begins with its size as a `u32`, and for which any bits are valid.
pub(crate) trait Growing: Sized {
    const NAME: &str;
    /// Its size in the first release, without padding at its end.
    const LEAST: usize;
}

/// Makes a struct [`Growing`], given the field that was its last in the first release.
macro_rules! growing {
    ($type:ident, $last:ident: $last_type:ty) => {
        impl $crate::ffi::pointer::Growing for $type {
            const NAME: &str = stringify!($type);
            const LEAST: usize = std::mem::offset_of!($type, $last) + size_of::<$last_type>();
        }
    };
}
pub(crate) use growing;

unsafe fn size_of_sized<T: Growing>(pointer: *const T) -> Result<usize, Failure> {
    check(pointer, T::NAME)?;
    match pointer.cast::<u32>().read() as usize {
        size if (T::LEAST..=MOST_BYTES).contains(&size) => Ok(size),
        size => Err(Failure::invalid(
            T::NAME,
            format!("its `struct_size` is {size}: prepare it with POP_INIT"),
        )),
    }
}

/// Reads a struct from any release. Fields that it lacks are zero, and so must those be that this release lacks.
pub(crate) unsafe fn read_sized<T: Growing>(pointer: *const T) -> Result<T, Failure> {
    let size = size_of_sized(pointer)?;
    let mut value = MaybeUninit::<T>::zeroed();
    if (size_of::<T>()..size).any(|byte| pointer.cast::<u8>().add(byte).read() != 0) {
        return Err(Failure::invalid(
            T::NAME,
            "it sets a field that only a later Populace has",
        ));
    }
    value
        .as_mut_ptr()
        .cast::<u8>()
        .copy_from_nonoverlapping(pointer.cast(), size.min(size_of::<T>()));
    Ok(value.assume_init())
}

/// Reads an array of those. The size of the first is the stride.
pub(crate) unsafe fn read_sized_rows<T: Growing>(
    rows: *const T,
    count: usize,
) -> Result<Vec<T>, Failure> {
    if count > MOST_ROWS {
        return Err(Failure::invalid(
            T::NAME,
            format!("{count} rows are too many: the limit is {MOST_ROWS}"),
        ));
    }
    (0..count)
        .map(|nth| read_sized(rows.wrapping_byte_add(nth * size_of_sized(rows)?)))
        .collect()
}

/// A place for a struct from any release, which gets the fields that it has. Its `struct_size` stays.
pub(crate) unsafe fn sized_out<T: Growing>(pointer: *mut T) -> Result<impl FnOnce(T), Failure> {
    let start = size_of::<u32>();
    let end = size_of_sized(pointer)?.min(size_of::<T>());
    Ok(move |value: T| {
        pointer
            .cast::<u8>()
            .add(start)
            .copy_from_nonoverlapping((&raw const value).cast::<u8>().add(start), end - start);
    })
}
