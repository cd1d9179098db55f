#[cfg(not(target_os = "none"))]
compile_error!("this is firmware");
