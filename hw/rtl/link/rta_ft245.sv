// SPDX-License-Identifier: MIT
// A byte port for rta_link over an FT232H: the bus, and the crossing from its clock.
//
// The chip's clock runs only while a host has it in synchronous FIFO mode.
// Until it first does, the port stays in reset, silent and not ready.
// The ft_ signals are those of rta_ft245_bus.
`default_nettype none

module rta_ft245 (
    input  wire        clk_i,
    input  wire        rst_i,
    output logic       rx_valid_o,
    output logic [7:0] rx_data_o,
    input  wire        tx_valid_i,
    output logic       tx_ready_o,
    input  wire  [7:0] tx_data_i,
    input  wire        tx_flush_i,
    input  wire        ft_clk_i,
    input  wire        ft_rxf_n_i,
    input  wire        ft_txe_n_i,
    input  wire  [7:0] ft_data_i,
    output logic       ft_oe_n_o,
    output logic       ft_rd_n_o,
    output logic       ft_wr_n_o,
    output logic       ft_siwu_n_o,
    output logic       ft_drive_o,
    output logic [7:0] ft_data_o
);
  logic ft_rst, port_rst, rx_push, rx_room, tx_valid, tx_ready, tx_flush;
  logic [7:0] tx_data;

  rta_reset_sync reset_there (
      .clk_i(ft_clk_i),
      .rst_i,
      .rst_o(ft_rst)
  );

  rta_reset_sync reset_back (
      .clk_i,
      .rst_i(ft_rst),
      .rst_o(port_rst)
  );

  rta_ft245_bus bus (
      .clk_i     (ft_clk_i),
      .rst_i     (ft_rst),
      .rxf_n_i   (ft_rxf_n_i),
      .txe_n_i   (ft_txe_n_i),
      .oe_n_o    (ft_oe_n_o),
      .rd_n_o    (ft_rd_n_o),
      .wr_n_o    (ft_wr_n_o),
      .siwu_n_o  (ft_siwu_n_o),
      .drive_o   (ft_drive_o),
      .data_o    (ft_data_o),
      .rx_push_o (rx_push),
      .rx_room_i (rx_room),
      .tx_valid_i(tx_valid),
      .tx_ready_o(tx_ready),
      .tx_data_i (tx_data),
      .tx_flush_i(tx_flush)
  );

  rta_async_fifo #(
      .WIDTH(8),
      .DEPTH(32),
      .SLACK(3)
  ) from_host (
      .in_clk_i   (ft_clk_i),
      .in_rst_i   (ft_rst),
      .in_push_i  (rx_push),
      .in_room_o  (rx_room),
      .in_data_i  (ft_data_i),
      .out_clk_i  (clk_i),
      .out_rst_i  (port_rst),
      .out_valid_o(rx_valid_o),
      .out_ready_i(1'b1),
      .out_data_o (rx_data_o)
  );

  rta_async_fifo #(
      .WIDTH(9),
      .DEPTH(32)
  ) to_host (
      .in_clk_i   (clk_i),
      .in_rst_i   (port_rst),
      .in_push_i  (tx_valid_i && tx_ready_o),
      .in_room_o  (tx_ready_o),
      .in_data_i  ({tx_flush_i, tx_data_i}),
      .out_clk_i  (ft_clk_i),
      .out_rst_i  (ft_rst),
      .out_valid_o(tx_valid),
      .out_ready_i(tx_ready),
      .out_data_o ({tx_flush, tx_data})
  );
endmodule
