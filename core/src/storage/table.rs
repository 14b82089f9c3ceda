//! Structure-of-arrays tables.

/// Defines a table with a [`Column`](crate::Column) for each field, and the part of it that a job may write.
///
/// Every column is hashed, saved and counted, so a field cannot be left out of the state by mistake. The name
/// after `as` is the one under which saves store the column.
///
/// `side` lists tables that belong to the rows but are no columns, and `shared` those of them that a job may read. The
/// owner of the table lists both kinds in its own [`state!`](crate::state).
#[macro_export]
macro_rules! table {
    (
        $(#[$attribute:meta])*
        pub struct $table:ident, $part:ident {
            $($(#[$doc:meta])* $column:ident: $type:ty as $stored:literal,)+
        }
        $(side {
            $($(#[$side_doc:meta])* $side_visibility:vis $side:ident: $side_type:ty,)+
        })?
        $(shared {
            $($(#[$shared_doc:meta])* $shared_visibility:vis $shared:ident: $shared_type:ty,)+
        })?
    ) => {
        $(#[$attribute])*
        pub struct $table {
            $($(#[$doc])* pub $column: $crate::Column<$type>,)+
            $($($(#[$side_doc])* $side_visibility $side: $side_type,)+)?
            $($($(#[$shared_doc])* $shared_visibility $shared: $shared_type,)+)?
        }

        #[doc = concat!("A run of the rows of [`", stringify!($table), "`].")]
        pub struct $part<'a> {
            $($(#[$doc])* pub $column: $crate::Part<'a, $type>,)+
            $($($shared_visibility $shared: &'a $shared_type,)+)?
        }

        impl $table {
            /// An empty table with room for `capacity` rows.
            #[allow(clippy::too_many_arguments, reason = "one for each side table")]
            pub(crate) fn with_capacity(
                capacity: usize,
                $($($side: $side_type,)+)?
                $($($shared: $shared_type,)+)?
            ) -> Self {
                Self {
                    $($column: $crate::Column::with_capacity(capacity),)+
                    $($($side,)+)?
                    $($($shared,)+)?
                }
            }

            /// Makes `row` all zeros. It may be one past the last row, which adds it.
            pub fn zero_row(&mut self, row: usize) {
                $(match self.$column.get_mut(row) {
                    Some(value) => *value = ::bytemuck::Zeroable::zeroed(),
                    None => self.$column.push(::bytemuck::Zeroable::zeroed()),
                })+
            }

            /// Whether each column has this many rows.
            pub fn has_rows(&self, rows: usize) -> bool {
                $(self.$column.len() == rows)&&+
            }

            /// Whether `row` is all zeros, `but` in the columns of these names.
            pub fn is_blank(&self, row: usize, but: &[&str]) -> bool {
                $((but.contains(&stringify!($column)) || $crate::validity::are_blank(&self.$column[row..=row])))&&+
            }

            /// All rows, as a part that can be split between jobs.
            pub fn part(&mut self) -> $part<'_> {
                $part { $($column: self.$column.part(),)+ $($($shared: &self.$shared,)+)? }
            }
        }

        impl $crate::Parts for $part<'_> {
            fn take_before(&mut self, row: usize) -> Self {
                Self { $($column: self.$column.take_before(row),)+ $($($shared: self.$shared,)+)? }
            }
        }

        $crate::state!($table { $($stored = $column),+ });
    };
}

/// Defines a one-byte enum that can live in a table. Its first variant is the zero.
///
/// A Rust `enum` is not plain data, because some bytes are not a variant; this is a `u8` with named constants.
#[macro_export]
macro_rules! code {
    ($(#[$attribute:meta])* pub struct $name:ident { $($(#[$doc:meta])* $variant:ident = $value:literal,)+ }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, ::bytemuck::Pod, ::bytemuck::Zeroable)]
        #[repr(transparent)]
        pub struct $name(u8);

        impl $name {
            $($(#[$doc])* pub const $variant: Self = Self($value);)+
        }

        impl ::std::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                match self.0 {
                    $($value => f.write_str(stringify!($variant)),)+
                    other => write!(f, "{other}"),
                }
            }
        }
    };
}
