//! glTF in and out, on files that are made here.

mod compression;
mod faults;
mod fixture;
mod reading;
mod vrm;
mod writing;
