// One shader draws meshes and clouds in every mode, and draws their element numbers for picking,
// so that a click always lands on what is seen. Colours stay in sRGB, as the photos gave them.

import { ROW } from "./table";

export const MODES = ["after", "before", "labels", "uncertainty"] as const;
export type Mode = (typeof MODES)[number];

const shared = /* glsl */ `
  const int AFTER = 0, LABELS = 2, UNCERTAINTY = 3;
  uniform int mode;
  uniform bool isPicking;
  varying vec3 vColour, vPosition, vNormal;
  varying vec2 vUv;
  varying float vBeyondCut;
  flat varying vec4 vPaint;
  flat varying float vDoubt;
  flat varying int vElement, vLabel;
`;

export const vertexShader = /* glsl */ `
  ${shared}
  attribute vec3 colour;
  attribute float element, spacing;
  uniform sampler2D labels, doubts, palette, hidden;
  uniform vec4 cut;
  uniform float viewHeight;

  vec4 lookUp(sampler2D table, int index) {
    return texelFetch(table, ivec2(index % ${ROW}, index / ${ROW}), 0);
  }

  void main() {
    vElement = int(element);
    vLabel = int(round(255.0 * lookUp(labels, vElement).r));
    vPaint = lookUp(palette, vLabel);
    vDoubt = mode == UNCERTAINTY ? lookUp(doubts, vElement).r : 0.0;
    vec4 seen = modelViewMatrix * vec4(position, 1.0);
    vColour = colour;
    vPosition = seen.xyz;
    vBeyondCut = dot(cut, vec4(position, 1.0));
    #ifdef TEXTURED
      vUv = uv;
    #endif
    bool isHidden = lookUp(hidden, vLabel).r > 0.0 || (mode == AFTER && vLabel == 0);
    gl_Position = isHidden ? vec4(2.0, 2.0, 2.0, 1.0) : projectionMatrix * seen;
    #ifdef CLOUD
      vNormal = normalMatrix * normal;
      float size = 0.9 * spacing * viewHeight * projectionMatrix[1][1] / -seen.z;
      // Picking closes the chance gaps between points, through which it would reach the far side.
      gl_PointSize = isPicking ? clamp(1.7 * size, 2.0, 64.0) : clamp(size, 2.0, 32.0);
    #endif
  }
`;

export const fragmentShader = /* glsl */ `
  ${shared}
  // 1 or -1 hides the background's walls from outside, like a doll's house; 0 hides nothing.
  uniform int inside;
  uniform float relief, cover;
  uniform vec3 tint, cutColour;
  uniform sampler2D map;

  // The legend in viewer.css has the same.
  const vec3 SURE = vec3(0.82), UNSURE = vec3(0.84, 0.22, 0.0);

  void main() {
    #ifdef CLOUD
      if (length(gl_PointCoord - 0.5) > 0.5) discard;
      vec3 normal = normalize(vNormal);
    #else
      vec3 normal = normalize(cross(dFdx(vPosition), dFdy(vPosition)));
      if (vLabel == 0 && inside == (gl_FrontFacing ? -1 : 1)) discard;
    #endif
    if (isPicking) {
      gl_FragColor = vec4((ivec4(vElement + 1) >> ivec4(0, 8, 16, 24)) & 255) / 255.0;
      return;
    }
    vec3 own = vColour * tint;
    #ifdef TEXTURED
      own *= texture(map, vUv).rgb;
    #endif
    float light = 0.3 + 0.7 * abs(dot(normal, normalize(vec3(-0.3, 0.45, 1.0))));
    float detail = 0.75 + 0.35 * dot(own, vec3(0.3, 0.59, 0.11));
    vec3 colour = own * mix(1.0, light, relief);
    if (mode == LABELS) colour = mix(colour, vPaint.rgb * detail * light, cover * vPaint.a);
    if (mode == UNCERTAINTY)
      colour = mix(SURE * (vLabel > 0 ? 1.1 : 0.55), UNSURE, sqrt(vDoubt)) * light;
    if (vBeyondCut > 0.0) {
      bool isStripe = mod(gl_FragCoord.x + gl_FragCoord.y, 12.0) < 8.0;
      colour = mix(colour, cutColour * light, isStripe ? 0.85 : 0.3);
    }
    gl_FragColor = vec4(colour, 1.0);
  }
`;
