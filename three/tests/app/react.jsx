import { Canvas } from "@react-three/fiber";
import { StrictMode, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { WobbleWorld, Wobbly } from "wobble-three/react";

function Box() {
  const [[prop, setProp], [fill, setFill]] = [useState(null), useState(0.1)];
  useEffect(() => void prop?.ready.then(() => setFill(0.5)), [prop]);
  return (
    <Wobbly ref={setProp} liquid={{ color: "blue", opacity: 1, wall: 0, quality: "cheap", fill }}>
      <mesh>
        <boxGeometry />
        <meshStandardMaterial />
      </mesh>
    </Wobbly>
  );
}

createRoot(document.body).render(
  <StrictMode>
    <Canvas orthographic camera={{ zoom: innerWidth / 2 }}>
      <ambientLight intensity={3} />
      <WobbleWorld>
        <Box />
      </WobbleWorld>
    </Canvas>
  </StrictMode>,
);
