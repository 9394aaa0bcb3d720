// SPDX-License-Identifier: MIT
// An assertion, named by its instance: holds_i is 1 at every clock edge after the first reset,
// other than during a reset.
//
// It is a module so that it is on in every simulator without an option, and so that a proof checks
// the same lines. Instances stand at the end of a module, inside `ifndef SYNTHESIS.
`default_nettype none

`ifndef SYNTHESIS
module rta_assert (
    input wire clk_i,
    input wire rst_i,
    input wire holds_i
);
`ifdef FORMAL
  // Every proof starts in reset.
  always_comb if (!rst_i) assert (holds_i);
`else
  bit was_reset = 1'b0;

  always @(posedge clk_i)
    if (rst_i) was_reset <= 1'b1;
    else if (was_reset && holds_i !== 1'b1) $fatal(1, "assertion %m failed");
`endif
endmodule
`endif
