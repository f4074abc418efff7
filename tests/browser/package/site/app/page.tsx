import Link from "next/link";
import { Cart } from "../Cart";

export default function Home() {
  return (
    <main>
      <Cart />
      <Link href="/other">Other page</Link>
    </main>
  );
}
