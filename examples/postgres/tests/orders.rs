use shop::{migrate, place, revenue, with_shipping};

/// It leaves its rows behind, so it passes only on a new database.
#[test]
fn orders_add_up() {
    migrate();
    assert!(place(1, with_shipping(1000)));
    assert_eq!(revenue(), 1490);
    assert!(place(2, with_shipping(5000)));
    assert!(!place(1, 1));
    assert_eq!(revenue(), 6490);
}
