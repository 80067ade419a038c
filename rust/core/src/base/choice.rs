//! Options that take one of a few names.

/// Declares an enum that parses from its names, with an error that lists them.
/// The first variant is the default.
macro_rules! choice {
    (
        $(#[$doc:meta])* $visibility:vis enum $type:ident for $option:literal {
            $(#[$first_doc:meta])* $first:ident = $first_name:literal,
            $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
        #[non_exhaustive]
        $visibility enum $type {
            $(#[$first_doc])* #[default] $first,
            $($(#[$variant_doc])* $variant,)*
        }

        impl $type {
            /// The name that parses to this value.
            pub fn name(self) -> &'static str {
                match self {
                    Self::$first => $first_name,
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                match text {
                    $first_name => Ok(Self::$first),
                    $($name => Ok(Self::$variant),)*
                    _ => Err($crate::Error::InvalidOption {
                        name: $option,
                        problem: format!("must be one of {:?}, not {text:?}", [$first_name, $($name),*]),
                    }),
                }
            }
        }
    };
}

pub(crate) use choice;
