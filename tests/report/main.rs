//! What people and programs read: the terminal, and every format of `nsmut report`.

mod advice;
mod capture;
mod causes;
mod formats;
mod hostile;
mod limits;
mod messages;
mod readers;
mod real_run;
mod sample;
mod terminal;
