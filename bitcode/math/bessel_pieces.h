// J and Y in float, up to 8, where HIP bounds their error beside their own value however near zero that is.
//
// Each piece is x's distance from a zero, times a Chebyshev series about the piece's middle, taken at 60 digits.
#pragma once

#define PIECES_TO 8
#define PIECE(middle, zero, rest_of_zero, ...) ((x - (zero) - (rest_of_zero)) * POLYNOMIAL(x - R(middle), __VA_ARGS__))

#define J0_PIECES_FROM R(1)
HELPER real j0_piece(real x) {
  if (x < R(4))
    return PIECE(2.5, 0x1.33d152p+1f, 0x1.d2e368p-24f, -0x1.0449p-1f, 0x1.e540dep-4f, 0x1.ba7936p-5f, -0x1.3641eap-7f,
                 -0x1.0e57a6p-9f, 0x1.2e8248p-12f, 0x1.551e4ep-15f, -0x1.3d05c8p-18f, -0x1.f71eaap-22f,
                 0x1.919ed6p-25f);
  if (x < R(7))
    return PIECE(5.5, 0x1.6148f6p+2f, -0x1.34f46ep-24f, 0x1.5d0afcp-2f, -0x1.d60346p-6f, -0x1.b4528ap-5f,
                 0x1.23928cp-8f, 0x1.2a2668p-9f, -0x1.6393bep-13f, -0x1.89898ep-15f, 0x1.a0b5ep-19f, 0x1.284068p-21f,
                 -0x1.198b34p-25f);
  return PIECE(7.5, 0x1.14eb56p+3f, 0x1.999bdap-22f, -0x1.d8c89ap-3f, -0x1.536994p-4f, 0x1.252b94p-5f, 0x1.cdbbc4p-8f,
               -0x1.cee792p-10f, -0x1.b47628p-13f, 0x1.523cf8p-15f);
}

#define J1_PIECES_FROM R(1.5)
HELPER real j1_piece(real x) {
  if (x < R(5.5))
    return PIECE(3.5, 0x1.ea7558p+1f, -0x1.4a121ep-24f, -0x1.a8182p-2f, 0x1.0206dep-6f, 0x1.d33c1ep-5f, -0x1.0defc2p-9f,
                 -0x1.403b1p-9f, 0x1.427dccp-14f, 0x1.af3988p-15f, -0x1.792584p-20f, -0x1.59962ap-21f, 0x1.ed2886p-27f,
                 0x1.5a681ap-28f);
  return PIECE(6.75, 0x1.c0ff6p+2f, -0x1.8971b6p-23f, 0x1.35b19ap-2f, 0x1.0a36f4p-8f, -0x1.8dbfc4p-5f, 0x1.af056cp-11f,
               0x1.23688p-9f, -0x1.aa379ap-15f, -0x1.94fd54p-15f, 0x1.24e096p-20f, 0x1.412564p-21f);
}

#define Y0_PIECES_FROM R(0.5)
HELPER real y0_piece(real x) {
  if (x < R(1.25))
    return PIECE(0.875, 0x1.c982ecp-1f, -0x1.cafa06p-27f, 0x1.c6fbcap-1f, -0x1.004344p-1f, 0x1.de757cp-3f,
                 -0x1.f1ebbcp-3f, 0x1.e96adep-3f, -0x1.d38162p-3f, 0x1.d0338p-3f, -0x1.d20066p-3f, 0x1.9c9798p-3f,
                 -0x1.a6df0ep-3f, 0x1.9edbaep-2f, -0x1.b5a0f4p-2f);
  if (x < R(2.5))
    return PIECE(1.875, 0x1.c982ecp-1f, -0x1.cafa06p-27f, 0x1.00f278p-1f, -0x1.50ce52p-2f, 0x1.235476p-5f,
                 -0x1.365a92p-8f, 0x1.29cb4p-7f, -0x1.3152f8p-8f, 0x1.000674p-9f, -0x1.e3aae4p-11f, 0x1.326168p-11f,
                 -0x1.2b1afp-12f);
  if (x < R(5.5))
    return PIECE(4.0, 0x1.fa9534p+1f, 0x1.b30ad4p-24f, -0x1.99e498p-2f, 0x1.c8e28p-5f, 0x1.d81bdcp-5f, -0x1.d91422p-8f,
                 -0x1.189af6p-9f, 0x1.b41c4ep-13f, 0x1.9eff14p-15f, -0x1.4b16fcp-18f, -0x1.50383p-22f, -0x1.51e7fp-25f,
                 0x1.844d02p-26f);
  return PIECE(6.75, 0x1.c581dcp+2f, 0x1.39c84p-24f, 0x1.34eee4p-2f, 0x1.858bbcp-7f, -0x1.986088p-5f, 0x1.1ba80cp-12f,
               0x1.31923ep-9f, -0x1.66a654p-15f, -0x1.a69faep-15f, 0x1.0d7c72p-20f, 0x1.4f7cc8p-21f);
}

#define Y1_PIECES_FROM R(1.25)
HELPER real y1_piece(real x) {
  if (x < R(3.75))
    return PIECE(2.5, 0x1.193beep+1f, -0x1.6401b8p-24f, 0x1.ed5db2p-2f, -0x1.1caffap-3f, -0x1.1467c6p-5f,
                 0x1.2b6a3cp-9f, 0x1.2be03ep-8f, -0x1.64ea34p-10f, 0x1.ab6b2ap-12f, -0x1.6a9954p-13f, 0x1.2e7f4ap-14f,
                 -0x1.22814p-15f, 0x1.d24a08p-17f, -0x1.a9df56p-21f, 0x1.59b182p-22f, -0x1.239deep-19f,
                 0x1.d349c6p-21f);
  if (x < R(7))
    return PIECE(5.375, 0x1.5b7fe4p+2f, 0x1.d0f606p-23f, -0x1.5e1572p-2f, 0x1.a593aep-6f, 0x1.a6a2b6p-5f,
                 -0x1.e29faap-9f, -0x1.20dea6p-9f, 0x1.13241cp-13f, 0x1.8dc72cp-15f, -0x1.5f1326p-19f, -0x1.16dd34p-21f,
                 0x1.516448p-26f);
  return PIECE(7.5, 0x1.13127ap+3f, 0x1.cc2d36p-22f, 0x1.e43556p-3f, 0x1.3c0a7cp-4f, -0x1.2ad046p-5f, -0x1.a665c8p-8f,
               0x1.cc8342p-10f, 0x1.916434p-13f, -0x1.4bee7p-15f);
}
