macro_rules! on_unix {
    ($($item:item)*) => { $(#[cfg(unix)] $item)* };
}
macro_rules! on_windows {
    ($($item:item)*) => { $(#[cfg(windows)] $item)* };
}
macro_rules! choose {
    (if #[cfg($when:meta)] { $($yes:tt)* } else { $($no:tt)* }) => {
        #[cfg($when)]
        { $($yes)* }
        #[cfg(not($when))]
        { $($no)* }
    };
}

pub struct Door(bool);

impl Door {
    on_unix! {
        pub fn is_shut(&self) -> bool { !self.0 }
    }
    on_windows! {
        pub fn elsewhere(&self) -> bool { !self.0 }
    }
}

on_unix! { pub mod here; }
on_windows! { pub mod elsewhere; }
include!("included.rs");

pub fn chosen(flag: bool) -> bool {
    let other;
    choose! {
        if #[cfg(windows)] {
            other = !flag;
        } else {
            other = !flag;
        }
    }
    other
}

#[cfg(all(test, unix))]
mod tests {
    fn helper(flag: bool) -> bool {
        !flag
    }

    #[test]
    fn each_negates() {
        assert!(super::Door(false).is_shut() && super::chosen(false));
        assert_eq!(super::included(false), (true, helper(false)));
    }
}
