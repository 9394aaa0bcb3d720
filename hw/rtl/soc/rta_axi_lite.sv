// SPDX-License-Identifier: MIT
// An AXI4-Lite slave in front of a block of registers.
//
// write_o is a pulse, at most every other clock, during which AWADDR, WDATA and WSTRB hold the
// write. read_data_i must follow ARADDR combinationally. All outputs to the bus are registers.
`default_nettype none

module rta_axi_lite (
    input wire clk_i,
    input wire rst_i,

    input  wire         awvalid_i,
    output logic        awready_o,
    input  wire         wvalid_i,
    output logic        wready_o,
    output logic        bvalid_o,
    input  wire         bready_i,
    input  wire         arvalid_i,
    output logic        arready_o,
    output logic        rvalid_o,
    input  wire         rready_i,
    output logic [31:0] rdata_o,

    output logic        write_o,
    input  wire  [31:0] read_data_i
);
  assign {awready_o, wready_o} = {2{write_o}};
  assign arready_o = !rvalid_o;

  always_ff @(posedge clk_i) begin
    write_o  <= awvalid_i && wvalid_i && !write_o && (!bvalid_o || bready_i);
    bvalid_o <= write_o || (bvalid_o && !bready_i);
    rvalid_o <= rvalid_o ? !rready_i : arvalid_i;
    if (arvalid_i && arready_o) rdata_o <= read_data_i;
    if (rst_i) {write_o, bvalid_o, rvalid_o} <= '0;
  end

`ifndef SYNTHESIS
  rta_assert write_is_still_offered (clk_i, rst_i, !write_o || (awvalid_i && wvalid_i));
  rta_assert response_has_room (clk_i, rst_i, !(write_o && bvalid_o));
`endif
endmodule
