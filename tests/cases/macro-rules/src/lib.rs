/// Only right if `$value` stays in one piece.
macro_rules! triple {
    ($value:expr) => { $value * 3 };
}
pub const ONE: i32 = 1;
const NINE: i32 = triple!(ONE << ONE | ONE);

/// ```
/// sample::negator!(not);
/// assert!(not(false));
/// ```
#[macro_export]
macro_rules! negator {
    ($name:ident) => {
        fn $name(flag: bool) -> bool { !flag }
    };
}

#[macro_export]
macro_rules! summer {
    ($($part:expr),*) => {
        fn sum(first: i32) -> i32 { first $(+ $part)* }
    };
}

/// Only one of its expansions has a `-` or a `*`.
macro_rules! joiner {
    ($($name:ident: $left:ty, $right:ty;)*) => {$(
        pub fn $name(left: $left, right: $right) -> $left { left + right }
    )*};
}
joiner! { add: i32, i32; append: String, &str; }

macro_rules! all_off {
    ($($flag:ident),*) => {
        pub fn all_off($($flag: bool),*) -> Vec<bool> { vec![$(!$flag),*] }
    };
}
all_off!(a, b);

#[allow(unused_macros)]
macro_rules! windows_only {
    ($flag:expr) => { !$flag && cfg!(windows) };
}
#[cfg(windows)]
pub fn other(flag: bool) -> bool {
    windows_only!(flag)
}

#[test]
fn checks() {
    assert_eq!((NINE, add(1, 2), all_off(true, false).len()), (9, 3, 2));
}
