//! `pop_content` and `pop_condition`.

use std::ffi::{CString, c_char, c_void};

use populace::internal::FloatMode;
use populace::{Condition, Content, Error, Name, Source};

use crate::ffi::pointer::{
    borrow, bytes, c_text, destroy, growing, handle, out, pop_bool, pop_bytes, read_sized_rows,
    text,
};
use crate::ffi::status::{Failure, call_back, guard, pop_status};

/// A word from content, such as a type, an action or a fact. Zero is the empty name. Numbers differ from one content
/// to another, so look them up after each parse and never store them. A reload keeps them.
pub type pop_name = u32;

/// Compiled content: the types, needs, actions and trees that designers write in TOML.
pub struct pop_content {
    pub(crate) content: Content,
    /// The text of each name, from the empty one on.
    texts: Vec<CString>,
}

impl pop_content {
    pub(crate) fn new(content: Content) -> Self {
        let texts = [Name::default()]
            .into_iter()
            .chain(content.names())
            .map(|name| c_text(content.text(name)))
            .collect();
        Self { content, texts }
    }
}

/// A compiled condition over the facts of an NPC.
pub struct pop_condition(pub(crate) Condition);

/// One file of content.
#[repr(C)]
pub struct pop_source {
    /// Set by `POP_INIT`.
    pub struct_size: u32,
    /// What messages call it.
    pub name: *const c_char,
    /// Its bytes: UTF-8, or UTF-16 with a byte-order mark.
    pub data: *const c_void,
    /// How many there are.
    pub length: usize,
}
growing!(pop_source, length: usize);

/// Hears of one problem in content. Lines and columns count from 1. The texts last for the call.
pub type pop_problem_fn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        file: *const c_char,
        line: u32,
        column: u32,
        cause: *const c_char,
    ),
>;

/// Gives the host's sources to `compile`, and tells it of each problem.
pub(crate) unsafe fn with_sources<T>(
    sources: *const pop_source,
    count: usize,
    with_stock: pop_bool,
    on_problem: pop_problem_fn,
    user: *mut c_void,
    compile: impl FnOnce(&[Source]) -> Result<T, Error>,
) -> Result<T, Failure> {
    if count > u16::MAX.into() {
        return Err(Failure::invalid("count", "the limit is 65,535 sources"));
    }
    let mut files = Vec::new();
    for source in read_sized_rows(sources, count)? {
        files.push((
            text(source.name, "pop_source.name")?,
            bytes(source.data, source.length, "pop_source.data")?,
        ));
    }
    let stock = if with_stock != 0 {
        Content::stock_sources()
    } else {
        Vec::new()
    };
    let decoded = files
        .into_iter()
        .map(|(name, bytes)| Source::decode(name, bytes).map_err(Error::from));
    let compiled = stock
        .into_iter()
        .map(Ok)
        .chain(decoded)
        .collect::<Result<Vec<_>, _>>()
        .and_then(|all| compile(&all));
    if let (Err(Error::Problems(problems)), Some(on_problem)) = (&compiled, on_problem) {
        for problem in problems.list() {
            let file = c_text(problem.file());
            let cause = c_text(problem.cause());
            call_back(|| {
                on_problem(
                    user,
                    file.as_ptr(),
                    problem.line() as u32,
                    problem.column() as u32,
                    cause.as_ptr(),
                )
            });
        }
    }
    Ok(compiled?)
}

/// Compiles `count` sources as one whole, on top of the stock content if `with_stock`. An entry replaces one of the
/// same name in an earlier source. `on_problem`, which may be null, hears of every problem.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_content_parse(
    sources: *const pop_source,
    count: usize,
    with_stock: pop_bool,
    on_problem: pop_problem_fn,
    user: *mut c_void,
    content: *mut *mut pop_content,
) -> pop_status {
    guard(|| {
        let content = out(content, "content")?;
        let parsed = with_sources(sources, count, with_stock, on_problem, user, Content::parse);
        content.write(handle(pop_content::new(parsed?)));
        Ok(())
    })
}

/// The name and the text of file number `index` of the stock content, to copy and make your own. Past the last it fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_content_stock_source(
    index: usize,
    name: *mut pop_bytes,
    text: *mut pop_bytes,
) -> pop_status {
    guard(|| {
        let name = out(name, "name")?;
        let text = out(text, "text")?;
        let sources = Content::stock_sources();
        let source = sources.get(index).ok_or_else(|| {
            Failure::invalid("index", format!("there are {} files", sources.len()))
        })?;
        name.write(pop_bytes::of(source.name()));
        text.write(pop_bytes::of(source.text()));
        Ok(())
    })
}

/// Destroys `content`, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_content_destroy(content: *mut pop_content) -> pop_status {
    destroy(content)
}

/// Finds the name with the text `word`. It fails if content has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_content_name(
    content: *const pop_content,
    word: *const c_char,
    name: *mut pop_name,
) -> pop_status {
    guard(|| {
        let content = &borrow(content, "content")?.content;
        let word = text(word, "word")?;
        let found = content
            .name(word)
            .ok_or_else(|| Failure::invalid("word", format!("content has no name `{word}`")))?;
        out(name, "name")?.write(found.into());
        Ok(())
    })
}

/// The text of `name`, which lasts as long as the handle. Names count up from 1, and past the last it is empty. It is
/// empty for a null `content` too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_content_text(
    content: *const pop_content,
    name: pop_name,
) -> *const c_char {
    content
        .as_ref()
        .and_then(|content| content.texts.get(name as usize))
        .map_or(c"".as_ptr(), |text| text.as_ptr())
}

/// The seconds that `action` takes in a game that has no animation for it, or zero if content does not say.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_content_stand_in(
    content: *const pop_content,
    action: pop_name,
) -> f32 {
    let _mode = FloatMode::enter();
    content
        .as_ref()
        .and_then(|content| content.content.stand_in(action.into()))
        .unwrap_or(0.0)
}

/// `place` gets that of a parameter among the four floats of a stimulus. It changes when content adds another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_content_stimulus_parameter(
    content: *const pop_content,
    stimulus: pop_name,
    parameter: pop_name,
    place: *mut usize,
) -> pop_status {
    guard(|| {
        let found = borrow(content, "content")?
            .content
            .stimulus_parameter(stimulus.into(), parameter.into());
        out(place, "place")?.write(found.ok_or(Failure::invalid(
            "parameter",
            "that stimulus has no such parameter",
        ))?);
        Ok(())
    })
}

/// Compiles a condition such as "target.distance < 10 and not in_cover", for `pop_object_holds`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_content_condition(
    content: *const pop_content,
    source: *const c_char,
    condition: *mut *mut pop_condition,
) -> pop_status {
    guard(|| {
        let compiled = borrow(content, "content")?
            .content
            .condition(text(source, "source")?)?;
        out(condition, "condition")?.write(handle(pop_condition(compiled)));
        Ok(())
    })
}

/// Destroys `condition`, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pop_condition_destroy(condition: *mut pop_condition) -> pop_status {
    destroy(condition)
}
