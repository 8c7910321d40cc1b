//! Turns R's values into the core's without copying them, and the core's into R's.
//!
//! An allocation that fails in R jumps over the frames in between, so that Rust would never free
//! what they own. Every allocation is therefore made inside [`guarded`], by code that owns nothing.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

use extendr_api::prelude::*;
use extendr_api::{AsTypedSlice, SEXP, single_threaded};
use rustbart_core::value::Value;
use rustbart_core::{Error, Result};

const LOGICAL: c_uint = 10;
const INTEGER: c_uint = 13;
const DOUBLE: c_uint = 14;
const TEXT: c_uint = 16;
const LIST: c_uint = 19;
const BYTES: c_uint = 24;
const UTF8: c_int = 1;

type Body = unsafe extern "C" fn(*mut c_void) -> SEXP;
type Handler = unsafe extern "C" fn(SEXP, *mut c_void) -> SEXP;

// R's C API, where extendr has no wrapper or one that is not safe against a failed allocation.
#[allow(improper_ctypes, reason = "a SEXP is an opaque pointer")]
unsafe extern "C" {
    fn R_tryCatchError(body: Body, data: *mut c_void, handler: Handler, more: *mut c_void) -> SEXP;
    fn Rf_allocVector(kind: c_uint, length: isize) -> SEXP;
    fn Rf_allocMatrix(kind: c_uint, rows: c_int, columns: c_int) -> SEXP;
    fn Rf_mkCharLenCE(text: *const c_char, length: c_int, encoding: c_int) -> SEXP;
    fn Rf_install(name: *const c_char) -> SEXP;
    fn Rf_getAttrib(value: SEXP, name: SEXP) -> SEXP;
    fn Rf_setAttrib(value: SEXP, name: SEXP, attribute: SEXP) -> SEXP;
    fn Rf_protect(value: SEXP) -> SEXP;
    fn Rf_unprotect(count: c_int);
    fn Rf_xlength(value: SEXP) -> isize;
    fn TYPEOF(value: SEXP) -> c_uint;
    fn DATAPTR_RO(value: SEXP) -> *const c_void;
    fn DATAPTR_OR_NULL(value: SEXP) -> *const c_void;
    fn R_CHAR(text: SEXP) -> *const c_char;
    fn SET_STRING_ELT(texts: SEXP, position: isize, text: SEXP);
    fn SET_VECTOR_ELT(list: SEXP, position: isize, element: SEXP) -> SEXP;
}

/// What `make` gives, or an error if R runs out of memory in it.
fn guarded(make: &dyn Fn() -> SEXP) -> Result<Robj> {
    unsafe extern "C" fn body(make: *mut c_void) -> SEXP {
        // SAFETY: this is the pointer below, which outlives the call.
        unsafe { (*make.cast::<&dyn Fn() -> SEXP>())() }
    }
    unsafe extern "C" fn handler(condition: SEXP, failed: *mut c_void) -> SEXP {
        // SAFETY: as above.
        unsafe { *failed.cast::<bool>() = true };
        condition
    }
    let (mut make, mut failed) = (make, false);
    // SAFETY: R is called on its own thread, and gives a valid object.
    let made = single_threaded(|| unsafe {
        Robj::from_sexp(R_tryCatchError(
            body,
            (&raw mut make).cast(),
            handler,
            (&raw mut failed).cast(),
        ))
    });
    if failed { Err(Error::Memory) } else { Ok(made) }
}

/// A view of `value`. What the core has no type for is null.
pub fn read(value: &Robj) -> Result<Value<'_>> {
    // SAFETY: `value` keeps all that it holds alive, and R changes none of it during a call.
    unsafe { view(value.get()) }
}

unsafe fn view<'a>(value: SEXP) -> Result<Value<'a>> {
    unsafe {
        let attribute = |name: &CStr| view(Rf_getAttrib(value, Rf_install(name.as_ptr())));
        Ok(match TYPEOF(value) {
            LOGICAL | INTEGER => Value::Integers(elements(value)?),
            BYTES => Value::Bytes(elements(value)?),
            DOUBLE => match attribute(c"dim")? {
                Value::Integers(shape) if shape.len() == 2 => {
                    Value::Matrix(elements(value)?, [shape[0] as usize, shape[1] as usize])
                }
                _ => Value::Doubles(elements(value)?),
            },
            TEXT => {
                let text = |&text: &SEXP| CStr::from_ptr(R_CHAR(text)).to_string_lossy();
                Value::Texts(elements(value)?.iter().map(text).collect())
            }
            LIST => {
                let names =
                    if let Value::Texts(names) = attribute(c"names")? { names } else { Vec::new() };
                let names = names.into_iter().chain(std::iter::repeat("".into()));
                let field = |(name, &element)| Ok((name, view(element)?));
                Value::List(names.zip(elements(value)?.iter()).map(field).collect::<Result<_>>()?)
            }
            _ => Value::Null,
        })
    }
}

/// R makes the elements of a compact vector such as `1:n` when they are first asked for.
unsafe fn elements<'a, T: Clone>(value: SEXP) -> Result<Cow<'a, [T]>> {
    unsafe {
        let length = Rf_xlength(value) as usize;
        if length == 0 {
            return Ok(Cow::Borrowed(&[]));
        }
        if DATAPTR_OR_NULL(value).is_null() {
            guarded(&|| {
                DATAPTR_RO(value);
                value
            })?;
        }
        Ok(std::slice::from_raw_parts(DATAPTR_RO(value).cast(), length).into())
    }
}

/// A copy of `value` in R.
pub fn write(value: &Value<'_>) -> Result<Robj> {
    // SAFETY: `copy` owns nothing, so R may jump out of it.
    if *value == Value::Null { Ok(r!(NULL)) } else { guarded(&|| unsafe { copy(value) }) }
}

unsafe fn copy(value: &Value<'_>) -> SEXP {
    unsafe {
        let vector = |kind, length: usize| Rf_allocVector(kind, length as isize);
        match value {
            Value::Null => vector(0, 0),
            Value::Doubles(all) => fill(vector(DOUBLE, all.len()), all),
            Value::Matrix(all, [rows, columns]) => {
                fill(Rf_allocMatrix(DOUBLE, *rows as c_int, *columns as c_int), all)
            }
            Value::Integers(all) => fill(vector(INTEGER, all.len()), all),
            Value::Bytes(all) => fill(vector(BYTES, all.len()), all),
            Value::Texts(texts) => copy_texts(texts.iter()),
            Value::List(fields) => {
                let list = Rf_protect(vector(LIST, fields.len()));
                for (position, field) in (0..).zip(fields) {
                    SET_VECTOR_ELT(list, position, copy(&field.1));
                }
                if fields.iter().any(|field| !field.0.is_empty()) {
                    let name = Rf_install(c"names".as_ptr());
                    Rf_setAttrib(list, name, copy_texts(fields.iter().map(|field| &field.0)));
                }
                Rf_unprotect(1);
                list
            }
        }
    }
}

unsafe fn fill<T: Copy>(vector: SEXP, values: &[T]) -> SEXP {
    if !values.is_empty() {
        unsafe {
            let start = DATAPTR_RO(vector).cast::<T>().cast_mut();
            start.copy_from_nonoverlapping(values.as_ptr(), values.len());
        }
    }
    vector
}

unsafe fn copy_texts<'a>(texts: impl ExactSizeIterator<Item = &'a Cow<'a, str>>) -> SEXP {
    unsafe {
        let vector = Rf_protect(Rf_allocVector(TEXT, texts.len() as isize));
        for (position, text) in (0..).zip(texts) {
            let text = Rf_mkCharLenCE(text.as_ptr().cast(), text.len() as c_int, UTF8);
            SET_STRING_ELT(vector, position, text);
        }
        Rf_unprotect(1);
        vector
    }
}

/// A number that R holds in vectors of one kind.
pub trait Element {
    const KIND: c_uint;
}

impl Element for f64 {
    const KIND: c_uint = DOUBLE;
}

impl Element for i32 {
    const KIND: c_uint = INTEGER;
}

/// A matrix in R, which `fill` writes in place, with what else that gives.
pub fn with_matrix<E: Element, T>(
    [rows, columns]: [usize; 2],
    fill: impl FnOnce(&mut [E]) -> Result<T>,
) -> Result<(Robj, T)>
where
    Robj: for<'a> AsTypedSlice<'a, E>,
{
    let shape =
        c_int::try_from(rows).ok().zip(c_int::try_from(columns).ok()).ok_or(Error::Memory)?;
    // SAFETY: the closure owns nothing.
    let mut matrix = guarded(&|| unsafe { Rf_allocMatrix(E::KIND, shape.0, shape.1) })?;
    let values = if rows * columns == 0 { None } else { matrix.as_typed_slice_mut() };
    let rest = fill(values.unwrap_or_default())?;
    Ok((matrix, rest))
}
