// One bit of the product: XOR, AND and XOR, into a D flip-flop.
module xax_cell (
    input  wire clk,
    input  wire clear,
    input  wire a,
    input  wire b1,
    input  wire b2,
    output reg  c
);
  always @(posedge clk) c <= !clear & (((b1 ^ b2) & a) ^ c);
endmodule
