//! What the server keeps and passes on of the ready-made functions' calls.

mod regions;
