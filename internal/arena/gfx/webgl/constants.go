//go:build js && wasm

package webgl

// Constants of the WebGL2 specification.
const (
	glArrayBuffer         = 0x8892
	glBlend               = 0x0BE2
	glClampToEdge         = 0x812F
	glColorAttachment0    = 0x8CE0
	glColorBufferBit      = 0x4000
	glCompareRefToTexture = 0x884E
	glCompileStatus       = 0x8B81
	glCullFace            = 0x0B44
	glDepthAttachment     = 0x8D00
	glDepthBufferBit      = 0x0100
	glDepthComponent16    = 0x81A5
	glDepthComponent24    = 0x81A6
	glDepthTest           = 0x0B71
	glDrawFramebuffer     = 0x8CA9
	glDynamicDraw         = 0x88E8
	glFloat               = 0x1406
	glFragmentShader      = 0x8B30
	glFramebuffer         = 0x8D40
	glLequal              = 0x0203
	glLinear              = 0x2601
	glLinkStatus          = 0x8B82
	glNearest             = 0x2600
	glOne                 = 0x0001
	glOneMinusSrcAlpha    = 0x0303
	glReadFramebuffer     = 0x8CA8
	glRenderbuffer        = 0x8D41
	glRenderer            = 0x1F01
	glRGBA                = 0x1908
	glRGBA8               = 0x8058
	glTexture0            = 0x84C0
	glTexture2D           = 0x0DE1
	glTextureCompareMode  = 0x884C
	glTextureMinFilter    = 0x2801
	glTextureWrapS        = 0x2802
	glTextureWrapT        = 0x2803
	glTriangles           = 0x0004
	glUnmaskedRenderer    = 0x9246
	glUnsignedByte        = 0x1401
	glVertexShader        = 0x8B31
)
