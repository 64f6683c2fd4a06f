// One program draws everything: each instance is a quad that holds a shape or a part of the atlas.

export const KIND = { SHARP_RECT: 0, SMOOTH_IMAGE: 1, PIXELATED_IMAGE: 2, RECT: 3, ELLIPSE: 4 };

const VERTEX = `#version 300 es
layout(location = 0) in vec4 box;    // centre, size
layout(location = 1) in vec4 style;  // angle, kind, corner radius, outline
layout(location = 2) in vec4 region; // corner and size, in texels
layout(location = 3) in vec4 colour; // premultiplied
uniform vec2 screen;
out vec2 point;
out vec2 texel;
flat out vec4 limits;
flat out vec4 form;
flat out vec4 tint;
flat out int kind;

void main() {
  kind = int(style.y);
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  vec2 halfSize = abs(box.zw) / 2.0;
  // A smooth edge needs a pixel of room.
  point = (corner * 2.0 - 1.0) * (halfSize + (kind >= ${KIND.RECT} ? 1.0 : 0.0));
  texel = region.xy + corner * region.zw;
  limits = vec4(region.xy + 0.5, region.xy + region.zw - 0.5);
  form = vec4(halfSize, style.zw);
  tint = colour;
  float c = cos(style.x), s = sin(style.x);
  vec2 pixel = box.xy + mat2(c, s, -s, c) * (point * sign(box.zw));
  gl_Position = vec4((pixel / screen * 2.0 - 1.0) * vec2(1, -1), 0, 1);
}`;

const FRAGMENT = `#version 300 es
precision highp float;
uniform sampler2D atlas;
in vec2 point;
in vec2 texel;
flat in vec4 limits;
flat in vec4 form;
flat in vec4 tint;
flat in int kind;
out vec4 result;

float distanceToEdge() {
  if (kind == ${KIND.ELLIPSE}) {
    vec2 p = (abs(point) + 0.001) / form.xy;
    return length(p) * (length(p) - 1.0) / length(p / form.xy);
  }
  vec2 q = abs(point) - form.xy + form.z;
  return length(max(q, 0.0)) + min(max(q.x, q.y), 0.0) - form.z;
}

void main() {
  result = tint;
  if (kind >= ${KIND.RECT}) {
    float d = distanceToEdge();
    float hole = form.w > 0.0 ? clamp(0.5 - d - form.w, 0.0, 1.0) : 0.0;
    result *= clamp(0.5 - d, 0.0, 1.0) - hole;
  } else if (kind != ${KIND.SHARP_RECT}) {
    // Clamped, so that no neighbour in the atlas bleeds in.
    vec2 at = min(max(kind == ${KIND.PIXELATED_IMAGE} ? floor(texel) + 0.5 : texel, limits.xy), limits.zw);
    result *= textureLod(atlas, at / vec2(textureSize(atlas, 0)), 0.0);
  }
}`;

/** @param {WebGL2RenderingContext} gl */
export function createProgram(gl) {
  const program = gl.createProgram();
  const shaders = [VERTEX, FRAGMENT].map((source) => {
    const shader = /** @type {WebGLShader} */ (gl.createShader(source === VERTEX ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER));
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return shader;
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
    const logs = [...shaders.map((shader) => gl.getShaderInfoLog(shader)), gl.getProgramInfoLog(program)];
    throw new Error(`the shaders do not compile: ${logs.join(" ")}`);
  }
  return program;
}
