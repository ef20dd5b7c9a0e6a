// One shader draws meshes and clouds in every mode, and draws their element numbers for picking,
// so that a click always lands on what is seen. Colours stay in sRGB, as the photos gave them.

export const MODES = ["after", "before", "labels", "uncertainty"] as const;
export type Mode = (typeof MODES)[number];

export const vertexShader = /* glsl */ `
  attribute vec3 colour;
  attribute vec2 verdict; // label, uncertainty
  attribute float element, spacing;
  uniform float canvasHeight;
  varying vec3 vColour, vPosition, vNormal;
  varying vec2 vUv;
  flat varying vec2 vVerdict;
  flat varying int vElement;

  void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1.0);
    vColour = colour;
    vPosition = seen.xyz;
    vUv = uv;
    vVerdict = verdict;
    vElement = int(element) + 1;
    gl_Position = projectionMatrix * seen;
    #ifdef CLOUD
      vNormal = normalMatrix * normal;
      gl_PointSize = clamp(0.9 * spacing * canvasHeight * projectionMatrix[1][1] / -seen.z, 2.0, 10.0);
    #endif
  }
`;

export const fragmentShader = /* glsl */ `
  uniform int mode;
  uniform bool isPicking;
  // 1 or -1 hides the background's walls from outside, like a doll's house; 0 hides nothing.
  uniform int inside;
  uniform float relief;
  uniform vec3 tint;
  uniform sampler2D map;
  varying vec3 vColour, vPosition, vNormal;
  varying vec2 vUv;
  flat varying vec2 vVerdict;
  flat varying int vElement;

  const int AFTER = 0, LABELS = 2, UNCERTAINTY = 3;
  // From the Okabe-Ito palette; the legend in viewer.css has the same.
  const vec3 OBJECT = vec3(0.90, 0.62, 0.0), BACKGROUND = vec3(0.34, 0.71, 0.91);
  const vec3 SURE = vec3(0.82), UNSURE = vec3(0.84, 0.22, 0.0);

  void main() {
    vec3 colour = vColour * tint;
    #ifdef TEXTURED
      colour *= texture(map, vUv).rgb;
    #endif
    bool isObject = vVerdict.x > 0.0;
    #ifdef CLOUD
      if (length(gl_PointCoord - 0.5) > 0.5) discard;
      vec3 normal = normalize(vNormal);
    #else
      vec3 normal = normalize(cross(dFdx(vPosition), dFdy(vPosition)));
      if (!isObject && inside == (gl_FrontFacing ? -1 : 1)) discard;
    #endif
    if (mode == AFTER && !isObject) discard;

    if (isPicking) {
      gl_FragColor = vec4(ivec4(vElement, vElement >> 8, vElement >> 16, 255) & 255) / 255.0;
      return;
    }
    float light = 0.3 + 0.7 * abs(dot(normal, normalize(vec3(-0.3, 0.45, 1.0))));
    float detail = 0.75 + 0.35 * dot(colour, vec3(0.3, 0.59, 0.11));
    if (mode == LABELS) colour = (isObject ? OBJECT : BACKGROUND) * detail * light;
    else if (mode == UNCERTAINTY)
      colour = mix(SURE * (isObject ? 1.1 : 0.55), UNSURE, sqrt(vVerdict.y)) * light;
    else colour *= mix(1.0, light, relief);
    gl_FragColor = vec4(colour, 1.0);
  }
`;
