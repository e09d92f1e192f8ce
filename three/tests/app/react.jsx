import { Canvas } from "@react-three/fiber";
import { StrictMode, use, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { WobbleWorld, Wobbly } from "wobble-three/react";

function Waiting({ until }) {
  use(until);
  return null;
}

function Box() {
  const [[prop, setProp], [fill, setFill], [wait, setWait]] = [useState(null), useState(0.1), useState(null)];
  useEffect(() => void prop?.ready.then(() => setFill(import.meta.env.PROD ? 0.7 : 0.5)), [prop]);
  // What has been taken must outlast a suspension, but for one in strict development, which starts all again.
  useEffect(() => {
    if (fill < 0.7 || wait) return;
    prop.liquid.take(200);
    setWait(new Promise((done) => setTimeout(done, 200)));
  }, [prop, fill, wait]);
  return (
    <Wobbly ref={setProp} liquid={{ color: "blue", opacity: 1, wall: 0, quality: "cheap", fill }}>
      {wait && <Waiting until={wait} />}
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
