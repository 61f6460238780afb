//! What a newcomer meets: the installer, the demo, the manual pages, and the repository as a marketplace.

mod demo;
mod install;
mod layers;
mod manual;
mod marketplace;
