//! Declaring a stored type beside the working type that it mirrors.
//!
//! The two macros write the conversions both ways, field by field. So a working type cannot gain, lose or rename a
//! field or a variant until its stored type says what that means for the files that users have.

use std::sync::Arc;

pub trait Stored {
    type Working;

    fn of(working: &Self::Working) -> Self;

    fn into_working(self) -> Self::Working;
}

macro_rules! stored_as_they_are {
    ($($plain:ty),*) => {$(
        impl Stored for $plain {
            type Working = Self;

            fn of(working: &Self) -> Self {
                Clone::clone(working)
            }

            fn into_working(self) -> Self {
                self
            }
        }
    )*};
}

stored_as_they_are!(bool, u8, u32, u64, i64, f64, String, Arc<str>);

impl<T: Stored> Stored for Option<T> {
    type Working = Option<T::Working>;

    fn of(working: &Self::Working) -> Self {
        working.as_ref().map(T::of)
    }

    fn into_working(self) -> Self::Working {
        self.map(T::into_working)
    }
}

impl<T: Stored> Stored for Vec<T> {
    type Working = Vec<T::Working>;

    fn of(working: &Self::Working) -> Self {
        working.iter().map(T::of).collect()
    }

    fn into_working(self) -> Self::Working {
        self.into_iter().map(T::into_working).collect()
    }
}

impl<T: Stored> Stored for Box<T> {
    type Working = Box<T::Working>;

    fn of(working: &Self::Working) -> Self {
        Box::new(T::of(working))
    }

    fn into_working(self) -> Self::Working {
        Box::new(T::into_working(*self))
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    type Working = (A::Working, B::Working);

    fn of((a, b): &Self::Working) -> Self {
        (A::of(a), B::of(b))
    }

    fn into_working(self) -> Self::Working {
        (self.0.into_working(), self.1.into_working())
    }
}

macro_rules! stored_struct {
    ($(#[$outer:meta])* $stored:ident for $working:ident { $($(#[$inner:meta])* $field:ident: $kind:ty),* $(,)? }) => {
        #[derive(PartialEq, Serialize, Deserialize)]
        $(#[$outer])*
        pub struct $stored { $($(#[$inner])* $field: $kind),* }

        impl Stored for $stored {
            type Working = $working;

            fn of($working { $($field),* }: &$working) -> Self {
                Self { $($field: Stored::of($field)),* }
            }

            fn into_working(self) -> $working {
                $working { $($field: self.$field.into_working()),* }
            }
        }
    };
}

/// A variant that holds one value names it, as in `Cost(usd: f64)`. Only the variant's own name is stored.
macro_rules! stored_enum {
    ($(#[$outer:meta])* $stored:ident for $working:ident { $(
        $(#[$inner:meta])* $variant:ident $(($value:ident: $holds:ty))? $({ $($field:ident: $kind:ty),* })?
    ),* $(,)? }) => {
        #[derive(PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        $(#[$outer])*
        pub enum $stored { $($(#[$inner])* $variant $(($holds))? $({ $($field: $kind),* })?),* }

        impl Stored for $stored {
            type Working = $working;

            fn of(working: &$working) -> Self {
                match working {$(
                    $working::$variant $(($value))? $({ $($field),* })? => {
                        Self::$variant $((Stored::of($value)))? $({ $($field: Stored::of($field)),* })?
                    }
                )*}
            }

            fn into_working(self) -> $working {
                match self {$(
                    Self::$variant $(($value))? $({ $($field),* })? => {
                        $working::$variant $(($value.into_working()))? $({ $($field: $field.into_working()),* })?
                    }
                )*}
            }
        }
    };
}

pub(super) use {stored_enum, stored_struct};
