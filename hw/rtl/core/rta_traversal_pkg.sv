// SPDX-License-Identifier: MIT
// The integer node test's number formats, and the stack entry that it produces.
//
// Each node gets a fixed-point frame of its own. Its unit is 2^-24 of a power of two that is
// above both the node's size and its distance from the ray's origin. The stretch of depths that
// the padded node covers is its window, and children are compared by their position in it.
`default_nettype none

package rta_traversal_pkg;
  // A triangle hit can lie 50 units outside its box, and the test's rounding loses under 16.
  localparam logic [25:0] PAD = 80;

  // Position p, from 0 to 2047, is the depth (start + p * 2^(13 - zoom)) * 2^(scale - 175).
  typedef struct packed {
    logic [8:0]  scale;
    logic [3:0]  zoom;
    logic [25:0] start;  // signed
  } window_t;

  // A tested node. Blocks are numbered by their address / 64, with a bit to spare for bad links.
  typedef struct packed {
    window_t     window;
    logic [63:0] entries;  // by child: the top 8 bits of the position where the ray enters it
    logic [2:0]  last_leaf;
    logic [2:0]  first_leaf;
    logic [26:0] first_child;
  } stack_entry_t;
  localparam int STACK_ENTRY_BITS = 136;
endpackage
