#version 120
// Per-pixel lighting with a tangent-space normal map: the fragment stage.

uniform sampler2D albedo_map;
uniform sampler2D normal_map;
uniform vec3 light_colour;
uniform float shininess;

varying vec2 uv;
varying vec3 to_light;
varying vec3 to_eye;

void main()
{
    vec4 albedo = texture2D(albedo_map, uv);
    vec3 normal = normalize(texture2D(normal_map, uv).xyz * 2.0 - 1.0);
    vec3 light = normalize(to_light);
    vec3 halfway = normalize(light + normalize(to_eye));

    float diffuse = clamp(dot(normal, light), 0.0, 1.0);
    float specular = pow(clamp(dot(normal, halfway), 0.0, 1.0), shininess);
    gl_FragColor = vec4((albedo.rgb * diffuse + specular) * light_colour, albedo.a);
}
